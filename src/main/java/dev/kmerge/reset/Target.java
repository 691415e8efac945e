package dev.kmerge.reset;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.type.TypeReference;
import dev.kmerge.admin.Layout;
import dev.kmerge.admin.Meta;
import dev.kmerge.admin.SchemaHistory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;

/**
 * All that it takes to finish a reset whose new state is parked, whatever the topology file says by then.
 *
 * @param topics the internal topics to make
 * @param offsets where the job goes on in its sources
 * @param unreadTables the tables of which it has no row
 */
record Target(
        @JsonProperty Layout layout,
        @JsonProperty Map<String, SchemaHistory> histories,
        @JsonProperty List<String> topics,
        @JsonProperty Map<String, Map<Integer, Long>> offsets,
        @JsonProperty Set<String> unreadTables) {
    static final Meta.Entry<Target> ENTRY = new Meta.Entry<>("reset-target", new TypeReference<>() {});

    static Target of(
            Layout layout,
            Map<String, SchemaHistory> histories,
            List<String> topics,
            Map<TopicPartition, Long> offsets,
            Set<String> unreadTables) {
        Map<String, Map<Integer, Long>> byTopic = new TreeMap<>();
        offsets.forEach((partition, offset) ->
                byTopic.computeIfAbsent(partition.topic(), _ -> new TreeMap<>()).put(partition.partition(), offset));
        return new Target(layout, histories, topics, byTopic, unreadTables);
    }

    Map<TopicPartition, Long> positions() {
        Map<TopicPartition, Long> positions = new HashMap<>();
        offsets.forEach((topic, byPartition) -> byPartition.forEach(
                (partition, offset) -> positions.put(new TopicPartition(topic, partition), offset)));
        return positions;
    }
}
