package dev.kmerge.monitor;

import static dev.kmerge.monitor.Browser.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.admin.Cluster;
import dev.kmerge.broker.EmbeddedBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The metrics and the page of a real job. Each test has a job of its own, on topics that start with its name. */
class MonitorIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)>'; ls";

    @TempDir
    static Path folder;

    private static EmbeddedBroker broker;
    private static Cluster cluster;
    private static Producer<byte[], byte[]> producer;

    private String name;

    @BeforeAll
    static void startBroker() {
        broker = EmbeddedBroker.start(0, folder.resolve("kafka"));
        cluster = new Cluster(Map.of("bootstrap.servers", broker.address()));
        producer = cluster.producer(Map.of());
    }

    @AfterAll
    static void stopBroker() {
        producer.close();
        cluster.close();
        broker.close();
    }

    private RunningCopy start(String job, String validate) throws IOException {
        name = job;
        cluster.topics()
                .createMissing(Stream.of("-readings", "-stations")
                        .map(topic -> new NewTopic(job + topic, 2, (short) 1))
                        .toList());
        Path file = Files.writeString(folder.resolve(job + ".yaml"), """
                name: %1$s
                stream: {topic: %1$s-readings, format: json, schema: '%2$s/reading.avsc'}
                joins:
                  - merge:
                      name: stations
                      table: {topic: %1$s-stations, format: json, schema: '%2$s/station.avsc'}
                      on: station
                      how: left
                      validate: %3$s
                      wait: 0s
                output: {topic: %1$s-out}
                """.formatted(
                        job, Path.of("schemas").toAbsolutePath(), validate));
        return new RunningCopy(file, cluster, Files.createTempDirectory(folder, "state"));
    }

    private void send(String topic, String key, Map<String, ?> row, Instant time) {
        cluster.await(producer.send(
                new ProducerRecord<>(name + topic, null, time.toEpochMilli(), key.getBytes(UTF_8), Json.write(row))));
    }

    private void register(String id, String station, Instant time) {
        send("-stations", id, Map.of("station", station, "elevation_m", 5, "zone", "lowland"), time);
    }

    private void registerCoastAndTwoValleys() {
        Instant time = Instant.now().minus(Duration.ofHours(3));
        register("1", "coast", time.minus(Duration.ofHours(1)));
        register("2", "valley", time);
        register("3", "valley", time);
    }

    private void measure(String... stations) {
        for (String station : stations) {
            send("-readings", station, Map.of("time", 0, "station", station, "temp", 6.5), Instant.now());
        }
    }

    private static Map<String, Double> metrics(RunningCopy copy) throws IOException {
        return Answer.get(copy.monitor, "/metrics")
                .body()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .collect(toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')).replace('"', '\''),
                        line -> Double.valueOf(line.substring(line.lastIndexOf(' ')))));
    }

    @Test
    void metricsAddUpAndHoldAllThatTheAlertsUse() throws IOException {
        try (RunningCopy copy = start("metrics", "many_to_many")) {
            registerCoastAndTwoValleys();
            soon().untilAsserted(
                            () -> assertThat(metrics(copy)).containsEntry("kmerge_table_rows{join='stations'}", 3.0));
            measure("coast", "valley", "ridge");
            soon().untilAsserted(() -> assertThat(metrics(copy))
                    .containsEntry("kmerge_ready", 1.0)
                    .containsEntry("kmerge_readings_total", 3.0)
                    .containsEntry("kmerge_rows_total{join='stations',merge='both'}", 3.0)
                    .containsEntry("kmerge_rows_total{join='stations',merge='left_only'}", 1.0)
                    .containsEntry("kmerge_unmatched_total{join='stations',reason='no_match'}", 1.0)
                    .containsEntry("kmerge_table_repeated_keys{join='stations',validate='many_to_many'}", 1.0)
                    .containsEntry("kmerge_waiting", 0.0)
                    .containsEntry("kmerge_lag{topic='metrics-readings'}", 0.0)
                    .containsEntry("kmerge_lag{topic='metrics-kmerge-shuffle'}", 0.0));
            Map<String, Double> metrics = metrics(copy);
            assertThat(metrics.get("kmerge_table_age_seconds{join='stations'}")).isBetween(3 * 3600.0, 3.5 * 3600);
            assertThat(metrics.keySet()).anyMatch(series -> series.startsWith("kafka_stream_"));
            assertThat(metrics.keySet().stream().map(series -> series.replaceFirst("\\{.*", "")))
                    .containsAll(Pattern.compile("kmerge_\\w+")
                            .matcher(Files.readString(Path.of("prometheus/alerts.yml")))
                            .results()
                            .map(MatchResult::group)
                            .toList());
        }
    }

    @Test
    void thePageSaysWhatMissesWhyAndHowToGetItBack() throws IOException {
        try (Browser browser = new Browser()) {
            try (RunningCopy copy = start("page", "many_to_one")) {
                browser.open(copy.monitor.url());
                browser.awaitTexts("#state, #unmatched b", "Joining", "Nothing is unmatched.");
                assertThat(browser.texts("nav a")).containsExactly("Metrics");

                registerCoastAndTwoValleys();
                browser.awaitTexts(".facts dd", "3", "1", "3 h ago", "0");
                browser.awaitTexts(".repeats .tag", "valley × 2");

                measure(
                        "coast", "ridge", "ridge", "ridge", "ridge", "coast ", "coast ", "coast ", "valley", "valley",
                        MARKUP);
                browser.awaitTexts("summary .number", "4", "3", "2", "1");
                browser.awaitTexts("summary > :first-child", "ridge", "coast␣", "valley", MARKUP);
                browser.awaitTexts("summary > :nth-child(2)", "no_match", "no_match", "duplicate_key", "no_match");
                browser.awaitTexts(".advice", "still misses", "did you mean coast?", "still misses", "still misses");
                browser.awaitTexts(".count", "1 both", "8 left_only");
                assertThat(browser.texts(".chart canvas")).hasSize(2);

                browser.find("details:last-child summary").click();
                register("4", MARKUP, Instant.now());
                browser.awaitTexts("details:last-child .advice", "would match: replay it");
                assertThat(browser.texts("details[open] pre"))
                        .satisfiesExactly(
                                sample -> assertThat(sample).contains(MARKUP, "6.5"),
                                command -> assertThat(command)
                                        .isEqualTo(
                                                "kmerge replay job.yaml --key '<img src=x onerror=alert(1)>'\\''; ls' --bootstrap-server "
                                                        + broker.address()));
                assertThat(browser.script("return document.querySelectorAll('main img').length"))
                        .isEqualTo(0L);
                browser.assertFitsAPhone();
                assertThat(browser.complaints()).isEmpty();
            }
            browser.awaitTexts("#state", "Not connected");

            try (RunningCopy other = start("page", "many_to_one")) {
                browser.open(other.monitor.url());
                browser.awaitTexts("#unmatched-note", "10 dead letters under 4 keys");
                assertThat(browser.texts(".count")).as("this copy's own rows").isEmpty();
            }
        }
    }
}
