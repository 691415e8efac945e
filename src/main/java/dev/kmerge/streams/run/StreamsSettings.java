package dev.kmerge.streams.run;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.kmerge.admin.Limits;
import dev.kmerge.problem.Misuse;
import dev.kmerge.spec.Job;
import dev.kmerge.streams.state.RocksSettings;
import dev.kmerge.streams.topology.CommitPace;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.kafka.streams.StreamsConfig;

/** The settings of Kafka Streams: kmerge's choices, the user's over them, and over all those that the rules need. */
public final class StreamsSettings {
    private static final int LARGEST_BATCH = 512 << 10;
    private static final int PRODUCER_BYTES = 32 << 20;

    /** The rules hold only under these values, whatever client they are given to. */
    private static final ImmutableMap<String, String> REQUIRED = ImmutableMap.<String, String>builder()
            .put("processing.guarantee", StreamsConfig.EXACTLY_ONCE_V2)
            // The gate loads the tables first; it lives in the consumer, which the newer protocol would bypass.
            .put("group.protocol", "classic")
            .put("max.task.idle.ms", "-1")
            .put("topology.optimization", StreamsConfig.REUSE_KTABLE_SOURCE_TOPICS)
            .put("isolation.level", "read_committed")
            .put("auto.offset.reset", "earliest")
            .put("enable.auto.commit", "false")
            .put("allow.auto.create.topics", "false")
            .put("acks", "all")
            .put("enable.idempotence", "true")
            .put("partitioner.ignore.keys", "false")
            .buildOrThrow();

    /** Any value of these could drop records, place them elsewhere, or change how they are stored. */
    private static final Pattern FORBIDDEN =
            Pattern.compile(".*exception\\.handler.*|errors\\.dead\\.letter\\..*|transactional\\.id|partitioner\\.class"
                    + "|processor\\.wrapper\\.class|dsl\\.store\\.format|state\\.dir|__.*|internal\\..*");

    private static final Pattern CLIENT_PREFIX = Pattern.compile("^(((main|restore|global)\\.)?consumer|producer)\\.");

    private StreamsSettings() {}

    /** Refuses every property that could break a rule. */
    static void check(Job job, Map<String, String> users) {
        users.forEach((given, value) -> {
            String name = CLIENT_PREFIX.matcher(given).replaceFirst("");
            String needed = name.equals("application.id") ? job.name() : REQUIRED.get(name);
            String meant = name.equals("acks") && value.strip().equals("-1") ? "all" : value.strip();
            if (needed == null ? FORBIDDEN.matcher(name).matches() : !Ascii.equalsIgnoreCase(needed, meant)) {
                throw new Misuse("kmerge sets '" + given
                        + "' itself, as its rules depend on it; leave it out of the Kafka properties.");
            }
        });
    }

    static Properties of(Job job, Limits limits, Path stateDir, Map<String, String> users) {
        Properties settings = new Properties();
        settings.putAll(usual(limits));
        settings.putAll(users);
        settings.putAll(REQUIRED);
        settings.put("application.id", job.name());
        settings.put("state.dir", stateDir.toString());
        return settings;
    }

    /** The most bytes that a stream thread's producer sends at once. */
    static int largestRequest(Limits limits, Map<String, String> users) {
        Integer given = Ints.tryParse(
                users.getOrDefault("producer.max.request.size", users.getOrDefault("max.request.size", ""))
                        .strip());
        return given != null
                ? given
                : Ints.max(
                        limits.output().largestRecord(), limits.unmatched().largestRecord(), limits.largestInternal());
    }

    /** How long live work may stay uncommitted. The user's own interval holds for it as for a backlog. */
    public static Duration commitDelay(Map<String, String> users) {
        // Kafka Streams refuses an interval that is no number.
        Long millis =
                Longs.tryParse(users.getOrDefault("commit.interval.ms", "").strip());
        return millis == null ? CommitPace.LIVE : Duration.ofMillis(millis);
    }

    private static Map<String, Object> usual(Limits limits) {
        int smallest =
                Ints.min(limits.output().largestRecord(), limits.unmatched().largestRecord(), limits.largestInternal());
        int largest = largestRequest(limits, Map.of());
        Map<String, Object> usual = new HashMap<>();

        usual.put("num.stream.threads", Ints.min(Runtime.getRuntime().availableProcessors(), limits.partitions(), 8));
        usual.put("commit.interval.ms", CommitPace.BACKLOG.toMillis());
        usual.put("statestore.cache.max.bytes", 0);
        usual.put("rocksdb.config.setter", RocksSettings.class);
        usual.put("enable.transactional.statestores", true); // or a crash wipes the stores
        usual.put("task.timeout.ms", Long.MAX_VALUE / 2); // a broker that is away is waited for
        usual.put("enable.metrics.push", false);
        // Together these set how soon a dead copy's partitions run again.
        usual.put("session.timeout.ms", 8000);
        usual.put("heartbeat.interval.ms", 1000);
        // Also how long a rebalance waits for members that a restarted broker still lists, though they have gone.
        usual.put("max.poll.interval.ms", 60_000);
        usual.put("probing.rebalance.interval.ms", 60_000);
        usual.put("metadata.max.age.ms", 10_000); // how soon a table's new partitions are read

        usual.put("max.poll.records", 1000);
        usual.put("buffered.records.per.partition", 20_000);
        usual.put("fetch.max.bytes", 4 << 20); // larger responses outlive the young heap
        // Shorter costs an idle copy CPU; longer delays a partition that is resumed while a fetch is under way.
        usual.put("fetch.max.wait.ms", 300);
        usual.put("receive.buffer.bytes", -1);
        usual.put("send.buffer.bytes", -1);
        usual.put("linger.ms", 100); // a commit sends sooner
        usual.put(
                "batch.size",
                Ints.min(LARGEST_BATCH, smallest, Math.max(16 << 10, PRODUCER_BYTES / 4 / limits.partitions())));
        usual.put("max.request.size", largest);
        usual.put("buffer.memory", Math.max(PRODUCER_BYTES, 2L * largest));
        return usual;
    }
}
