package dev.kmerge.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kmerge.codec.Shapes;
import dev.kmerge.problem.Failure;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** The job's meta topic: its {@link Layout}, and the schemas of its stored rows. */
public final class Meta implements Shapes.Archive {
    private static final String LAYOUT = "layout";
    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private final Cluster cluster;
    private final String topic;
    private final Map<String, String> entries = new HashMap<>();

    /** Reads the topic, which must exist. */
    public Meta(Cluster cluster, JobTopics topics) {
        this.cluster = cluster;
        this.topic = topics.meta();
        refresh();
    }

    private void refresh() {
        try (TopicReader reader = new TopicReader(cluster, topic)) {
            reader.readToEnd(record -> entries.compute(
                    new String(record.key(), UTF_8),
                    (key, old) -> record.value() == null ? null : new String(record.value(), UTF_8)));
        }
    }

    /** Empty before the job's first start. */
    public synchronized Optional<Layout> layout() {
        String text = entries.get(LAYOUT);
        try {
            return text == null ? Optional.empty() : Optional.of(JSON.readValue(text, Layout.class));
        } catch (JsonProcessingException e) {
            throw new Failure("The topic '" + topic + "' holds something that kmerge did not write.", e);
        }
    }

    synchronized void store(Layout layout) {
        write(LAYOUT, JSON.valueToTree(layout).toString());
    }

    @Override
    public synchronized void save(long id, String schema) {
        write(schemaKey(id), schema);
    }

    @Override
    public synchronized @Nullable String find(long id) {
        if (!entries.containsKey(schemaKey(id))) {
            refresh(); // another copy may have met this schema first
        }
        return entries.get(schemaKey(id));
    }

    synchronized void write(String key, @Nullable String value) {
        if (!Objects.equals(entries.get(key), value)) {
            try (Producer<byte[], byte[]> producer = cluster.producer(Map.of("linger.ms", 0, "batch.size", 1024))) {
                cluster.await(producer.send(new ProducerRecord<>(
                        topic, key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8))));
            }
            entries.compute(key, (_, old) -> value);
        }
    }

    synchronized @Nullable String read(String key) {
        return entries.get(key);
    }

    private static String schemaKey(long id) {
        return "schema/" + id;
    }
}
