package dev.kmerge.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import dev.kmerge.codec.Formats;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.join.store.StoredFormat;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.Job;
import dev.kmerge.spec.Source;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The job's meta topic: small entries that all its copies and commands share, and the schemas of its stored rows. */
public final class Meta implements RowSchemas.Archive {
    /** An entry whose value is JSON. */
    public record Entry<T>(String key, TypeReference<T> type) {}

    public static final Entry<Layout> LAYOUT = new Entry<>("layout", new TypeReference<>() {});
    /** By topic. */
    public static final Entry<Map<String, SchemaHistory>> HISTORIES =
            new Entry<>("histories", new TypeReference<>() {});
    /** Names the job's state after a reset, or where topics have no ids. Else the id of the first index does. */
    public static final Entry<String> GENERATION = new Entry<>("generation", new TypeReference<>() {});
    /** What the running copies write, in which they must all agree. */
    static final Entry<Map<String, String>> OUTPUTS = new Entry<>("outputs", new TypeReference<>() {});

    private static final String RESETTING = "resetting";
    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    /** How far a reset has come. The names are stored, in lower case. */
    public enum ResetPhase {
        NONE,
        /** Nothing has changed yet. */
        BEGUN,
        /** The new state is parked, and the old may be gone. */
        PARKED
    }

    private final Cluster cluster;
    private final String topic;
    private final Map<String, String> entries = new HashMap<>();
    private Map<TopicPartition, Long> readUpTo = Map.of();
    private @Nullable TopicWriter batch;

    /** Reads the topic. One that does not exist has no entries. */
    public Meta(Cluster cluster, JobTopics topics) {
        this.cluster = cluster;
        this.topic = topics.meta();
        refresh();
    }

    /** Lets {@code formats} read what the job has read and stored, for a command that writes none of it. */
    public static Meta consult(Cluster cluster, Job job, Formats formats) {
        Meta meta = new Meta(cluster, new JobTopics(job));
        meta.inform(formats, meta.histories(job));
        return meta;
    }

    public void inform(Formats formats, Map<String, SchemaHistory> histories) {
        formats.rowSchemas().findIn(this);
        formats.useHistories(
                Map.copyOf(Maps.transformValues(histories, history -> history.schemas(formats.rowSchemas()))));
    }

    /** Format 1 has no histories, but its layout has the schemas of the job's stored rows. */
    public Map<String, SchemaHistory> histories(Job job) {
        Map<String, SchemaHistory> histories = new HashMap<>();
        layout().filter(layout -> layout.format() == 1).ifPresent(layout -> {
            for (int i = 0; i < job.sources().size(); i++) {
                Source source = job.sources().get(i);
                if (source.format() == Format.AVRO
                        && source.topic().equals(layout.fact(i == 0 ? Fact.STREAM : Fact.TABLE, i - 1))) {
                    histories.put(
                            source.topic(),
                            new SchemaHistory(
                                    "",
                                    layout.rowSchemas().getOrDefault(Layout.roleOf(i), Set.of()).stream()
                                            .map(rowSchema ->
                                                    new SchemaHistory.Version(Format.AVRO, rowSchema, Map.of()))
                                            .toList()));
                }
            }
        });
        return read(HISTORIES).orElse(histories);
    }

    /** Takes in what others have written since. */
    public synchronized void refresh() {
        readUpTo = TopicReader.readFrom(
                cluster,
                topic,
                readUpTo,
                record -> entries.compute(
                        new String(record.key(), UTF_8),
                        (_, _) -> record.value() == null ? null : new String(record.value(), UTF_8)));
    }

    /** Empty before the job's first start. */
    public Optional<Layout> layout() {
        Optional<Layout> layout = read(LAYOUT);
        layout.ifPresent(stored -> StoredFormat.requireKnown(stored.format(), Layout.FORMAT));
        return layout;
    }

    public synchronized ResetPhase resetPhase() {
        return ResetPhase.valueOf(entries.getOrDefault(RESETTING, "none").toUpperCase(Locale.ROOT));
    }

    public void enter(ResetPhase phase) {
        put(RESETTING, phase == ResetPhase.NONE ? null : phase.name().toLowerCase(Locale.ROOT));
    }

    public synchronized <T> Optional<T> read(Entry<T> entry) {
        String text = entries.get(entry.key());
        try {
            return text == null ? Optional.empty() : Optional.of(JSON.readValue(text, entry.type()));
        } catch (JsonProcessingException e) {
            throw new Failure("The topic '" + topic + "' holds something that kmerge did not write.", e);
        }
    }

    /** Null deletes. */
    public <T> void write(Entry<T> entry, @Nullable T value) {
        if (!read(entry).equals(Optional.ofNullable(value))) {
            put(entry.key(), value == null ? null : JSON.valueToTree(value).toString());
        }
    }

    /** Sends all that {@code writes} writes in one go, in order. */
    public synchronized void together(Runnable writes) {
        try (TopicWriter writer = new TopicWriter(cluster)) {
            batch = writer;
            writes.run();
        } catch (RuntimeException e) {
            // What has arrived is not known, so it is all read again.
            entries.clear();
            readUpTo = Map.of();
            throw e;
        } finally {
            batch = null;
        }
    }

    @Override
    public void save(long id, String schema) {
        put(schemaKey(id), schema);
    }

    @Override
    public synchronized @Nullable String find(long id) {
        if (!entries.containsKey(schemaKey(id))) {
            refresh(); // another copy may have met this schema first
        }
        return entries.get(schemaKey(id));
    }

    private synchronized void put(String key, @Nullable String value) {
        if (Objects.equals(entries.get(key), value)) {
            return;
        } else if (batch == null) {
            together(() -> put(key, value));
            return;
        }
        batch.write(new ProducerRecord<>(topic, 0, key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8)));
        entries.compute(key, (_, _) -> value);
    }

    private static String schemaKey(long id) {
        return "schema/" + id;
    }
}
