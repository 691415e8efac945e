package dev.kmerge.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kmerge.join.deadletter.Reason;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.join.metrics.TableCount;
import dev.kmerge.plan.Side;
import dev.kmerge.spec.Job;
import dev.kmerge.spec.Join;
import dev.kmerge.streams.run.JobRun;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.kafka.KafkaStreamsMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.apache.kafka.streams.KafkaStreams;
import org.jspecify.annotations.Nullable;

/** The metrics of one copy. They read what the join counts anyway, and only during a scrape; what is not known is NaN. */
final class Meters implements AutoCloseable {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final KafkaStreamsMetrics streams;
    private final KafkaStreams client;
    private Positions positions = Positions.UNKNOWN;

    Meters(JobRun run) {
        Job job = run.plan().job();
        JobMetrics metrics = run.metrics();
        counter("kmerge.readings", "Records read from the stream.", metrics.readings());
        gauge("kmerge.waiting", "Readings that are held now.", metrics.waiting()::sum);
        gauge("kmerge.ready", "1 once the tables of this copy are loaded.", () -> run.isReady() ? 1 : 0);
        metrics.byJoin().forEach((join, counts) -> {
            for (Reason reason : Reason.values()) {
                counter(
                        "kmerge.unmatched",
                        "Dead letters.",
                        counts.misses(reason),
                        "join",
                        join,
                        "reason",
                        "" + reason);
            }
        });
        job.joins().forEach(join -> measure(join, metrics.of(join.name())));
        for (String topic : Positions.lagging(job)) {
            gauge(
                    "kmerge.lag",
                    "Offsets that the whole job has still to read.",
                    () -> positions.lag().get(topic),
                    "topic",
                    topic);
        }
        new JvmMemoryMetrics().bindTo(registry);
        client = run.streams();
        streams = new KafkaStreamsMetrics(client);
        streams.bindTo(registry);
    }

    /** A copy that restores its state anew does so with another Kafka Streams. */
    boolean isOf(KafkaStreams current) {
        return client.equals(current);
    }

    private void measure(Join join, JobMetrics.Counts counts) {
        String name = join.name();
        for (Side side : Side.values()) {
            counter("kmerge.rows", "Rows that a join has given.", counts.rows(side), "join", name, "merge", "" + side);
        }
        Supplier<Optional<TableCount.Size>> size = () -> counts.table().ask(System.currentTimeMillis());
        gauge(
                "kmerge.table.rows",
                "Rows in this copy's share of the table.",
                () -> size.get().map(TableCount.Size::rows).orElse(null),
                "join",
                name);
        gauge(
                "kmerge.table.repeated.keys",
                "Keys on more than one row of this copy's share of the table.",
                () -> size.get().map(TableCount.Size::repeatedKeys).orElse(null),
                "join",
                name,
                "validate",
                join.validate().name().toLowerCase(Locale.ROOT));
        gauge(
                "kmerge.table.age.seconds",
                "Time since the newest record of the table's topic.",
                () -> positions.ageInSeconds(join.table().topic(), System.currentTimeMillis()),
                "join",
                name);
    }

    private void counter(String name, String help, LongAdder count, String... labels) {
        FunctionCounter.builder(name, count, LongAdder::sum)
                .description(help)
                .tags(labels)
                .register(registry);
    }

    private void gauge(String name, String help, Supplier<@Nullable Number> value, String... labels) {
        Gauge.builder(name, value).description(help).tags(labels).register(registry);
    }

    synchronized Reply scrape(Positions latest) {
        positions = latest;
        return new Reply(
                200,
                "text/plain; version=0.0.4; charset=utf-8",
                registry.scrape().getBytes(UTF_8));
    }

    @Override
    public void close() {
        streams.close();
        registry.close();
    }
}
