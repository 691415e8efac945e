package dev.kmerge.streams;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Where the indexes end once they hold every table record that was written before {@code time}. */
record Milestone(long time, Map<TopicPartition, Long> indexEnds) {
    /** For a task that has no further table records to wait for. */
    static final Milestone LAST = new Milestone(Long.MAX_VALUE, Map.of());
}
