package dev.kmerge.admin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Sets;
import dev.kmerge.codec.Resolver;
import dev.kmerge.codec.RowSchemas;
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
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Uuid;

/**
 * What a job's stored state depends on. A run whose file or topics differ from it in any fact would misuse that state.
 *
 * @param facts by the keys of {@link Fact}
 * @param rowSchemas for each source, the ids of all row schemas that its stored rows may have
 */
public record Layout(
        @JsonProperty int format,
        @JsonProperty Map<String, String> facts,
        @JsonProperty("shapes") Map<String, Set<Long>> rowSchemas) {
    /** Format 2 adds the job's own offsets, and all that the meta topic holds beside the layout and the schemas. */
    public static final int FORMAT = 2;

    /** The layout that this plan needs on these source topics. */
    public static Layout of(Plan plan, Map<String, TopicDescription> sources) {
        Map<String, String> facts = new LinkedHashMap<>();
        Map<String, Set<Long>> rowSchemas = new LinkedHashMap<>();
        rowSchemas.put(roleOf(0), Set.of(plan.stream().id()));
        for (int join = 0; join < plan.joins().size(); join++) {
            for (Fact fact : Fact.values()) {
                facts.put(fact.key(join), valueOf(fact, plan, plan.joins().get(join), sources));
            }
            rowSchemas.put(
                    roleOf(join + 1), Set.of(plan.joins().get(join).right().id()));
        }
        return new Layout(FORMAT, facts, rowSchemas);
    }

    /** The key in {@link #rowSchemas} of the source at this position in {@link Job#sources}. */
    static String roleOf(int source) {
        return source == 0 ? "the stream" : Fact.TABLE.key(source - 1);
    }

    private static String valueOf(Fact fact, Plan plan, JoinPlan join, Map<String, TopicDescription> sources) {
        Join spec = join.spec();
        Source table = spec.table();
        TopicDescription stream = requireNonNull(sources.get(plan.job().stream().topic()));
        return switch (fact) {
            case STREAM -> stream.name();
            case STREAM_ID -> stream.topicId().toString();
            case PARTITIONS -> "" + stream.partitions().size();
            case JOINS -> "" + plan.joins().size();
            case TABLE -> table.topic();
            case TABLE_ID ->
                requireNonNull(sources.get(table.topic())).topicId().toString();
            case KEY -> String.join(", ", join.keyTexts());
            case KEY_TYPE -> words(join.rightKey().kinds());
            case NORMALIZE -> words(new TreeSet<>(spec.normalize()));
            case PRIMARY_KEY -> String.join(", ", table.primaryKey());
            case ENVELOPE -> words(List.of(table.envelope()));
            case KEY_COLUMN ->
                table.keyColumn() == null ? "" : table.keyColumn() + " " + words(List.of(table.keyFormat()));
            case PLACEMENT -> join.isBroadcast() ? "broadcast" : "partitioned";
            case KEEPS_RIGHT -> spec.how().keepsRight() ? "right or outer" : "inner or left";
            case UNIQUE_LEFT -> spec.validate().uniqueLeft() ? "one reading a key" : "many readings a key";
            case AS_OF_TIME ->
                spec.asOf() == null
                        ? ""
                        : spec.asOf().rightOn() + " in units of "
                                + requireNonNull(join.time()).unit();
            case HISTORY ->
                join.lengthOf(AsOf::history).stream().mapToObj(Long::toString).collect(joining());
        };
    }

    private static String words(Collection<? extends Enum<?>> constants) {
        return constants.stream()
                .map(constant -> constant.name().toLowerCase(Locale.ROOT))
                .collect(joining(", "));
    }

    /** Brokers before Kafka 2.8, and some others, give topics no ids. */
    static boolean hasId(TopicDescription topic) {
        return !topic.topicId().equals(Uuid.ZERO_UUID);
    }

    public String fact(Fact fact, int join) {
        return facts.getOrDefault(fact.key(join), "");
    }

    public int joins() {
        return Integer.parseInt(fact(Fact.JOINS, 0));
    }

    /**
     * Whether one of its joins and one of another layout's agree in these facts. A topic may gain an id, as its cluster
     * is upgraded.
     */
    public boolean agrees(int join, Layout other, int otherJoin, Fact... compared) {
        return Stream.of(compared)
                .allMatch(fact -> fact(fact, join).equals(other.fact(fact, otherJoin))
                        || ((fact == Fact.STREAM_ID || fact == Fact.TABLE_ID)
                                && fact(fact, join).equals(Uuid.ZERO_UUID.toString())));
    }

    /** Its join that agrees with one of another layout in these facts; where several do, that at the same position. */
    public OptionalInt counterpart(Layout other, int otherJoin, Fact... compared) {
        return IntStream.concat(IntStream.of(otherJoin), IntStream.range(0, joins()))
                .filter(join -> join < joins() && agrees(join, other, otherJoin, compared))
                .findFirst();
    }

    /** Refuses to go on from this stored layout to {@code wanted} where any fact differs. */
    void requireFacts(Layout wanted) {
        for (int join = 0; join < joins(); join++) {
            for (Fact fact : Fact.values()) {
                if (!agrees(join, wanted, join, fact)) {
                    throw needsReset(fact.change(join, fact(fact, join), wanted.fact(fact, join)));
                }
            }
        }
    }

    /** The layout to store from here on. Refuses where the state cannot follow the plan. */
    Layout follow(Layout wanted, Plan plan, RowSchemas known) {
        requireFacts(wanted);
        Map<String, Set<Long>> all = new LinkedHashMap<>();
        for (Source source : plan.job().sources()) {
            String role = roleOf(all.size());
            Set<Long> today = requireNonNull(wanted.rowSchemas.get(role));
            Set<Long> stored = rowSchemas.getOrDefault(role, Set.of());
            if (source.schema() != null) {
                Schema reader = known.find(today.iterator().next()).schema();
                stored.forEach(id -> Resolver.obstacle(known.find(id).schema(), reader)
                        .ifPresent(obstacle -> {
                            throw needsReset("the schema of '" + source.topic()
                                    + "' can no longer read its stored rows (" + obstacle + ")");
                        }));
            }
            all.put(role, new TreeSet<>(Sets.union(stored, today)));
        }
        return new Layout(FORMAT, wanted.facts, all);
    }

    public static Failure needsReset(String change) {
        return new Failure("The job's state cannot follow this change: " + change
                + ". Stop every copy and run `kmerge reset` to rebuild it, or undo the change.");
    }
}
