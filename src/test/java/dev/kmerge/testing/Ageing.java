package dev.kmerge.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.TopicReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.awaitility.Awaitility;

/** Does to a cluster at once what days would. */
public final class Ageing {
    /** With these, a topic that is being written to loses its tombstones within seconds. */
    public static final Map<String, String> COMPACTED_AT_ONCE = Map.of(
            "cleanup.policy",
            "compact",
            "segment.ms",
            "500",
            "delete.retention.ms",
            "500",
            "min.cleanable.dirty.ratio",
            "0");

    private Ageing() {}

    public static void configure(Cluster cluster, String topic, Map<String, String> settings) {
        List<AlterConfigOp> changes = settings.entrySet().stream()
                .map(setting -> new AlterConfigOp(
                        new ConfigEntry(setting.getKey(), setting.getValue()), AlterConfigOp.OpType.SET))
                .toList();
        cluster.await(cluster.admin()
                .incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), changes))
                .all());
        Awaitility.await()
                .until(() -> settings.entrySet().stream()
                        .allMatch(setting -> cluster.topics()
                                .settingsOf(List.of(topic))
                                .get(topic)
                                .get(setting.getKey())
                                .startsWith(setting.getValue())));
    }

    /** Deletes all that the topic holds, as retention does. */
    public static void expire(Cluster cluster, String topic) {
        expire(cluster, cluster.topics().ends(List.of(topic), IsolationLevel.READ_UNCOMMITTED));
    }

    public static void expire(Cluster cluster, Map<TopicPartition, Long> before) {
        cluster.await(cluster.admin()
                .deleteRecords(Maps.transformValues(before, RecordsToDelete::beforeOffset))
                .all());
    }

    /** Drops a group's offsets once it has no members, as {@code offsets.retention.minutes} does. */
    public static void expireOffsets(Cluster cluster, String group) {
        Awaitility.await().atMost(Duration.ofMinutes(3)).ignoreExceptions().until(() -> {
            cluster.awaitUnless(
                    cluster.admin().deleteConsumerGroups(List.of(group)).all(), GroupIdNotFoundException.class);
            return true;
        });
    }

    /** Whether the topic still has a record, or a tombstone, with this key. */
    public static boolean hasKey(Cluster cluster, String topic, String key) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        TopicReader.readAll(cluster, topic, records::add);
        return records.stream().anyMatch(record -> Arrays.equals(record.key(), key.getBytes(UTF_8)));
    }
}
