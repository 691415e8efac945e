package dev.kmerge.streams;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Where the indexes end once they hold every table record that was written before {@code time}.
 *
 * @param readingEnds where the stream and the shuffle topic ended at that time
 */
record Milestone(long time, Map<TopicPartition, Long> indexEnds, Map<TopicPartition, Long> readingEnds) {
    static final Milestone NONE = new Milestone(Long.MIN_VALUE, Map.of(), Map.of());

    /** For a task that has no further table records to wait for. */
    static final Milestone LAST = new Milestone(Long.MAX_VALUE, Map.of(), Map.of());
}
