package dev.kmerge.streams.gate;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Where the indexes end once they hold every table record that was written before {@code time}.
 *
 * @param readingEnds where the stream and the repartition topic ended at that time
 */
public record TableWatermark(long time, Map<TopicPartition, Long> indexEnds, Map<TopicPartition, Long> readingEnds) {
    static final TableWatermark NONE = new TableWatermark(Long.MIN_VALUE, Map.of(), Map.of());

    /** For a task that has no further table records to wait for. */
    public static final TableWatermark LAST = new TableWatermark(Long.MAX_VALUE, Map.of(), Map.of());
}
