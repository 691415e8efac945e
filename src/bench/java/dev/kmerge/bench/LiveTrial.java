package dev.kmerge.bench;

import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.kmerge.admin.TopicReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Measures the time from send to committed row under a steady flow, and then the CPU that an idle contender uses. */
final class LiveTrial {
    private static final int READINGS_PER_MS = 10;
    // The compiler goes on for a while after the flow has ended.
    private static final Duration SETTLING = Duration.ofSeconds(20);
    private static final Duration IDLING = Duration.ofSeconds(10);
    private static final Duration LONGEST_LATENCY = Duration.ofSeconds(30);

    private LiveTrial() {}

    static Map<Figure, Double> measure(Run run, Duration warmUp, Duration length) {
        double firstRow = run.awaitFirstRow();
        List<Long> latencies = latencies(run, warmUp.toMillis(), length.toMillis());
        run.pause(SETTLING);
        double busy = run.cpuSeconds();
        run.pause(IDLING);
        return Map.of(
                Figure.FIRST_ROW, firstRow,
                Figure.MEDIAN_LATENCY, Quantiles.median().compute(latencies),
                Figure.TAIL_LATENCY, Quantiles.percentiles().index(99).compute(latencies),
                Figure.IDLE_CPU, 100 * (run.cpuSeconds() - busy) / IDLING.toSeconds(),
                Figure.MEMORY, run.peakMegabytes());
    }

    private static List<Long> latencies(Run run, long warmUp, long length) {
        List<Long> latencies = new ArrayList<>();
        try (TopicReader rows = new TopicReader(run.topics.stage.cluster, run.output);
                Producer<byte[], byte[]> producer = run.topics.stage.cluster.producer(Map.of("linger.ms", 5))) {
            long start = System.currentTimeMillis();
            long end = start + warmUp + length;
            CompletableFuture<Void> feeding = CompletableFuture.runAsync(() -> feed(run.topics, producer, start, end));
            while (latencies.size() < length * READINGS_PER_MS) {
                if (System.currentTimeMillis() > end + LONGEST_LATENCY.toMillis()) {
                    feeding.join();
                    throw run.failure("fell behind the live readings");
                }
                rows.poll(row -> {
                    if (row.timestamp() >= start + warmUp) {
                        latencies.add(System.currentTimeMillis() - row.timestamp());
                    }
                });
            }
        }
        return latencies;
    }

    /** A reading carries the time at which it was due, so a stall in sending counts as latency too. */
    private static void feed(Topics topics, Producer<byte[], byte[]> producer, long start, long end) {
        IntFunction<ProducerRecord<byte[], byte[]>> records =
                topics.records(topics.data.readings(), topics.data.placement());
        int number = 0;
        for (long due = start; due < end; due++) {
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(due - System.currentTimeMillis()));
            for (int i = 0; i < READINGS_PER_MS; i++) {
                ProducerRecord<byte[], byte[]> reading = records.apply(number++);
                var _ = producer.send(new ProducerRecord<>(reading.topic(), null, due, reading.key(), reading.value()));
            }
        }
    }
}
