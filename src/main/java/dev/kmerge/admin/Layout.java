package dev.kmerge.admin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Sets;
import dev.kmerge.codec.Resolver;
import dev.kmerge.codec.Shapes;
import dev.kmerge.join.Stored;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.AsOf;
import dev.kmerge.spec.Join;
import dev.kmerge.spec.Source;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.kafka.clients.admin.TopicDescription;

/**
 * What a job's stored state depends on. A run whose file or topics differ from it in any fact would misuse that state.
 *
 * @param facts each by the words that name it to the user
 * @param shapes for each source, the ids of all shapes that its stored rows may have
 */
public record Layout(
        @JsonProperty int format,
        @JsonProperty Map<String, String> facts,
        @JsonProperty Map<String, Set<Long>> shapes) {
    private static final String STREAM_ID = "the id of the stream's topic";

    /** The layout that this plan needs on these source topics. */
    public static Layout of(Plan plan, Map<String, TopicDescription> sources) {
        Map<String, String> facts = new LinkedHashMap<>();
        Map<String, Set<Long>> shapes = new LinkedHashMap<>();
        TopicDescription stream = requireNonNull(sources.get(plan.job().stream().topic()));
        facts.put("the stream's topic", stream.name());
        facts.put(STREAM_ID, stream.topicId().toString());
        facts.put("the stream's partition count", "" + stream.partitions().size());
        facts.put("the number of joins", "" + plan.joins().size());
        shapes.put("the stream", Set.of(plan.stream().id()));
        for (int i = 0; i < plan.joins().size(); i++) {
            JoinPlan join = plan.joins().get(i);
            String of = " of join " + (i + 1);
            factsOf(join, requireNonNull(sources.get(join.spec().table().topic())))
                    .forEach((fact, value) -> facts.put(fact + of, value));
            shapes.put("the table" + of, Set.of(join.right().id()));
        }
        return new Layout(Stored.VERSION, facts, shapes);
    }

    private static Map<String, String> factsOf(JoinPlan join, TopicDescription table) {
        Join spec = join.spec();
        Source source = spec.table();
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put("the table", table.name());
        facts.put("the id of the table's topic", table.topicId().toString());
        facts.put("the key", String.join(", ", join.keyTexts()));
        facts.put("the key's type", words(join.rightKey().kinds()));
        facts.put("'normalize'", words(new TreeSet<>(spec.normalize())));
        facts.put("'primary_key'", String.join(", ", source.primaryKey()));
        facts.put("'envelope'", words(List.of(source.envelope())));
        facts.put(
                "'key_column'",
                source.keyColumn() == null ? "" : source.keyColumn() + " " + words(List.of(source.keyFormat())));
        facts.put("'placement'", join.isBroadcast() ? "broadcast" : "partitioned");
        facts.put("'how'", spec.how().keepsRight() ? "right or outer" : "inner or left");
        facts.put("'validate'", spec.validate().uniqueLeft() ? "one reading a key" : "many readings a key");
        facts.put(
                "the as-of time",
                spec.asOf() == null
                        ? ""
                        : spec.asOf().rightOn() + " in units of "
                                + requireNonNull(join.time()).unit());
        facts.put(
                "'history'",
                join.lengthOf(AsOf::history).stream().mapToObj(Long::toString).collect(joining()));
        return facts;
    }

    private static String words(Collection<? extends Enum<?>> constants) {
        return constants.stream()
                .map(constant -> constant.name().toLowerCase(Locale.ROOT))
                .collect(joining(", "));
    }

    /** Whether both are about the very same stream topic, and not one made anew under its name. */
    boolean hasStreamOf(Layout other) {
        return Objects.equals(facts.get(STREAM_ID), other.facts.get(STREAM_ID));
    }

    /** Refuses to go on from this stored layout to {@code wanted} where any fact differs. */
    void requireFacts(Layout wanted) {
        Stored.requireKnown(format);
        facts.forEach((fact, was) -> {
            String now = wanted.facts.getOrDefault(fact, "");
            if (!was.equals(now)) {
                throw needsReset(
                        fact.startsWith("the id")
                                ? fact.substring("the id of ".length()) + " has been deleted and made again"
                                : fact + " was " + quoted(was) + " and is now " + quoted(now));
            }
        });
    }

    /** The layout to store from here on. Refuses where the state cannot follow the plan. */
    Layout follow(Layout wanted, Plan plan, Shapes known) {
        requireFacts(wanted);
        List<Source> sources = Stream.concat(
                        Stream.of(plan.job().stream()),
                        plan.job().joins().stream().map(Join::table))
                .toList();
        Map<String, Set<Long>> all = new LinkedHashMap<>();
        wanted.shapes.forEach((role, today) -> {
            Set<Long> stored = shapes.getOrDefault(role, Set.of());
            if (sources.get(all.size()).schema() != null) {
                Schema reader = known.find(today.iterator().next()).schema();
                stored.forEach(
                        id -> Resolver.obstacle(known.find(id).schema(), reader).ifPresent(obstacle -> {
                            throw needsReset(
                                    "the schema of " + role + " can no longer read its stored rows (" + obstacle + ")");
                        }));
            }
            all.put(role, new TreeSet<>(Sets.union(stored, today)));
        });
        return new Layout(format, facts, all);
    }

    private static String quoted(String value) {
        return value.isEmpty() ? "not set" : "'" + value + "'";
    }

    static Failure needsReset(String change) {
        return new Failure("The job's state cannot follow this change: " + change
                + ". Stop every copy and run `kmerge reset` to rebuild it, or undo the change.");
    }
}
