package dev.kmerge.admin;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.kmerge.join.source.SourceRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a topic takes and keeps.
 *
 * @param timestampBeforeMs how far a record's timestamp may lie before the broker's clock
 * @param tombstoneRetentionMs how long a tombstone surely stays
 */
public record TopicLimits(
        int largestRecord,
        long timestampBeforeMs,
        long timestampAfterMs,
        boolean isCompacted,
        long tombstoneRetentionMs) {
    public static final TopicLimits NONE =
            new TopicLimits(Integer.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, false, Long.MAX_VALUE);

    /** Kafka's own {@code max.message.bytes}. */
    static final int USUAL_RECORD = 1 << 20;

    /** The longest that a record is on its way: after this its transaction has timed out. */
    private static final long SENDING_MS = 10_000;

    /** Other brokers than Kafka's do not have all of its settings. */
    public static TopicLimits of(Map<String, String> settings) {
        boolean isCompacted = settings.getOrDefault("cleanup.policy", "").contains("compact");
        Map<String, String> timestamps =
                "LogAppendTime".equals(settings.get("message.timestamp.type")) ? Map.of() : settings;
        long difference = number(timestamps, "message.timestamp.difference.max.ms", Long.MAX_VALUE);
        return new TopicLimits(
                Ints.saturatedCast(number(settings, "max.message.bytes", USUAL_RECORD)),
                Math.min(difference, number(timestamps, "message.timestamp.before.max.ms", Long.MAX_VALUE)),
                Math.min(difference, number(timestamps, "message.timestamp.after.max.ms", Long.MAX_VALUE)),
                isCompacted,
                isCompacted
                        ? number(
                                settings,
                                "delete.retention.ms",
                                Duration.ofDays(1).toMillis())
                        : Long.MAX_VALUE);
    }

    private static long number(Map<String, String> settings, String name, long otherwise) {
        Long value = Longs.tryParse(settings.getOrDefault(name, ""));
        return value == null || value < 0 ? otherwise : value;
    }

    /**
     * Why the topic would refuse a record with this key and timestamp, as the end of a sentence; null where it would
     * not.
     */
    public @Nullable String refusal(SourceRecord record, long now) {
        long timestamp = record.timestamp();
        if (isCompacted && record.key() == null) {
            return "it has no record key, and the topic is compacted";
        } else if (timestamp - now > timestampAfterMs) {
            return "its timestamp, " + Instant.ofEpochMilli(timestamp)
                    + ", is further ahead than the topic's message.timestamp.after.max.ms";
        } else if (timestamp >= 0
                && now - timestamp > timestampBeforeMs - Math.min(SENDING_MS, timestampBeforeMs / 4)) {
            return "its timestamp, " + Instant.ofEpochMilli(timestamp)
                    + ", is further back than the topic's message.timestamp.before.max.ms";
        }
        return null;
    }

    TopicLimits cappedAt(int bytes) {
        return new TopicLimits(
                Math.min(bytes, largestRecord), timestampBeforeMs, timestampAfterMs, isCompacted, tombstoneRetentionMs);
    }
}
