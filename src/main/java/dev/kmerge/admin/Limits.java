package dev.kmerge.admin;

/**
 * What a job's topics take.
 *
 * @param partitions of the stream, and so of the internal topics
 * @param largestRow the {@code max.message.bytes} of the output
 * @param largestLetter that of the unmatched topic
 * @param largestInternal the least of those of the internal topics
 */
public record Limits(int partitions, int outputPartitions, int largestRow, int largestLetter, int largestInternal) {}
