package dev.kmerge.admin;

import java.util.Map;

/**
 * What a job's topics take and keep.
 *
 * @param partitions of the stream, and so of the internal topics
 * @param largestInternal the least {@code max.message.bytes} of the internal topics
 * @param tombstoneRetentionMs the least of the internal topics
 * @param tables by their topics' names
 */
public record Limits(
        int partitions,
        int outputPartitions,
        TopicLimits output,
        TopicLimits unmatched,
        int largestInternal,
        long tombstoneRetentionMs,
        Map<String, TopicLimits> tables) {
    /** The most bytes that one reading or table row may take in a pack, which may be nearly full before it. */
    public int largestPacked() {
        return largestPacked(largestInternal);
    }

    public static int largestPacked(int largestRecord) {
        return largestRecord - (80 << 10);
    }

    /** The same for a producer that sends no more than this at once. */
    public Limits cappedAt(int bytes) {
        return new Limits(
                partitions,
                outputPartitions,
                output.cappedAt(bytes),
                unmatched.cappedAt(bytes),
                Math.min(bytes, largestInternal),
                tombstoneRetentionMs,
                tables);
    }
}
