package dev.kmerge.admin;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.codec.WriterSchema;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.plan.Plan;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.Job;
import dev.kmerge.spec.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Which schema and format applied to which offsets of one topic that a job reads or writes. Bare Avro does not say.
 *
 * @param versions oldest first
 */
public record SchemaHistory(
        @JsonProperty String topicId, @JsonProperty List<Version> versions) {
    /** A {@link WriterSchema} as it is stored: with the id of its schema's row schema. */
    public record Version(
            @JsonProperty Format format,
            @JsonProperty("shape") @Nullable Long rowSchema,
            @JsonProperty @Nullable Map<Integer, Long> ends) {
        Version endingAt(Map<Integer, Long> offsets) {
            return new Version(format, rowSchema, offsets);
        }
    }

    /** The job's sources and sinks, each as a reader of it would describe it. */
    public static List<Source> topicsOf(Plan plan) {
        Job job = plan.job();
        Stream<Source> sinks = Stream.of(
                Source.plain(
                        job.output().topic(),
                        job.output().format(),
                        plan.output().schema()),
                Source.plain(job.unmatched().topic(), job.unmatched().format(), DeadLetter.SCHEMA));
        return Stream.concat(job.sources().stream(), sinks).toList();
    }

    /**
     * The histories once the plan has taken over.
     *
     * @param boundaries for a topic, the offsets from which the plan's schema applies
     */
    static Map<String, SchemaHistory> follow(
            Map<String, SchemaHistory> stored,
            Plan plan,
            RowSchemas rowSchemas,
            Map<String, TopicDescription> topics,
            Function<String, Map<TopicPartition, Long>> boundaries) {
        SetMultimap<String, Version> today = LinkedHashMultimap.create();
        for (Source source : topicsOf(plan)) {
            today.put(
                    source.topic(),
                    new Version(
                            source.format(),
                            source.schema() == null ? null : rowSchemas.keep(rowSchemas.of(source.schema())),
                            null));
        }
        Map<String, SchemaHistory> next = new TreeMap<>(stored);
        today.asMap().forEach((topic, versions) -> {
            String id = requireNonNull(topics.get(topic)).topicId().toString();
            SchemaHistory was = next.remove(topic);
            if (versions.size() == 1) { // joins that read one topic in two ways have no history in common
                next.put(
                        topic,
                        requireNonNullElse(was, new SchemaHistory(id, List.of()))
                                .then(id, versions.iterator().next(), () -> boundaries.apply(topic)));
            }
        });
        return next;
    }

    private SchemaHistory then(String id, Version today, Supplier<Map<TopicPartition, Long>> boundary) {
        // Dead letters may still hold records of a topic that has since been made again.
        List<Version> next = new ArrayList<>(id.equals(topicId) ? versions : withoutOffsets().versions);
        if (!next.isEmpty() && next.getLast().ends() == null) {
            Version open = next.removeLast();
            if (!open.equals(today)) {
                next.add(open.endingAt(boundary.get().entrySet().stream()
                        .collect(toMap(end -> end.getKey().partition(), Map.Entry::getValue))));
            }
        }
        next.add(today);
        return new SchemaHistory(id, next);
    }

    /** The same schemas, none of which is known to apply to any offset. */
    SchemaHistory withoutOffsets() {
        return new SchemaHistory(
                topicId,
                versions.stream()
                        .map(version -> version.endingAt(Map.of()))
                        .distinct()
                        .toList());
    }

    List<WriterSchema> schemas(RowSchemas rowSchemas) {
        return versions.stream()
                .map(version -> new WriterSchema(
                        version.format(),
                        version.rowSchema() == null
                                ? null
                                : rowSchemas.find(version.rowSchema()).schema(),
                        version.ends()))
                .toList();
    }
}
