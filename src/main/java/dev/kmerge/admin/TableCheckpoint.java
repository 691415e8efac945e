package dev.kmerge.admin;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.type.TypeReference;
import java.util.Map;

/**
 * When the job's index of a table was last known to be in step with its topic.
 *
 * @param ends by partition, where the topic then ended; empty for an index that had no row yet
 */
public record TableCheckpoint(
        @JsonProperty long time, @JsonProperty Map<Integer, Long> ends) {
    /** For an index of which nothing is known. */
    public static final TableCheckpoint UNKNOWN = new TableCheckpoint(0, Map.of());

    public static Meta.Entry<TableCheckpoint> entry(String table) {
        return new Meta.Entry<>("watermark/" + table, new TypeReference<>() {});
    }

    /** For an index that is begun now. */
    public static TableCheckpoint empty() {
        return new TableCheckpoint(System.currentTimeMillis(), Map.of());
    }
}
