package dev.kmerge.admin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.Job;
import dev.kmerge.spec.Source;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.avro.SchemaNormalization;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** A job on a cluster: its topics exist, and its stored state suits its plan. */
public final class Deployment {
    /** A little longer than the group takes to notice a copy that was killed. */
    private static final Duration LONGEST_SESSION = Duration.ofSeconds(12);

    private final Cluster cluster;
    private final Plan plan;
    private final Formats formats;
    private final JobTopics topics;
    private final TopicProvisioner provisioner;
    private final GroupOffsets groupOffsets;
    private final Meta meta;
    private final Map<String, TopicDescription> sources;
    private final Layout layout;
    private final int partitions;
    private volatile Limits limits;
    private String generation = "";

    /** Checks what the job needs, and creates the topics that are missing. It stores nothing. */
    public Deployment(Cluster cluster, Plan plan, Formats formats) {
        this.cluster = cluster;
        this.plan = plan;
        this.formats = formats;
        topics = new JobTopics(plan.job());
        provisioner = new TopicProvisioner(cluster, topics);
        groupOffsets = new GroupOffsets(cluster, plan.job());
        AclCheck.require(cluster, topics);
        sources = cluster.topics().require(topics.sources());
        meta = Meta.consult(cluster, plan.job(), formats);
        requireNoReset();
        Layout wanted = Layout.of(plan, sources);
        layout = meta.layout()
                .map(stored -> stored.follow(wanted, plan, formats.rowSchemas()))
                .orElse(wanted);
        if (meta.layout().isPresent()) {
            requireSameTopics();
        }
        partitions = requireNonNull(sources.get(plan.job().stream().topic()))
                .partitions()
                .size();
        provisioner.create(topics.made(), partitions);
        limits = provisioner.limits(partitions);
    }

    private void requireNoReset() {
        if (meta.resetPhase() != Meta.ResetPhase.NONE) {
            throw new Failure("A reset of '" + plan.job().name() + "' was not finished; run `kmerge reset` again.");
        }
    }

    private void requireSameTopics() {
        Set<String> lost = Sets.difference(
                Set.copyOf(topics.partitioned()),
                cluster.topics().describe(topics.partitioned()).keySet());
        if (!lost.isEmpty()) {
            throw Layout.needsReset("the internal topic '" + Collections.min(lost) + "' is gone");
        }
        Set<String> remade = groupOffsets.remadeWithoutId(sources.values());
        if (!remade.isEmpty()) {
            throw Layout.needsReset("'" + Collections.min(remade) + "' has been deleted and made again");
        }
    }

    /** Makes the plan the job's own, for a copy that is about to run it. */
    public void activate() {
        Optional<Layout> stored = meta.layout();
        boolean keepsOffsets = stored.isPresent() && stored.get().format() > 1;
        if (stored.isPresent() && !keepsOffsets) {
            requireAlone("A copy of '" + plan.job().name()
                    + "' from an earlier release is running; stop every copy before you start this one.");
        }
        otherOutput().ifPresent(this::requireAlone);
        if (stored.isPresent()) {
            new HangingTransactions(cluster, topics).end();
        }
        if (keepsOffsets) {
            groupOffsets.restore(cluster.topics().partitions(topics.consumed()));
        } else {
            storeFirstOffsets(stored.isPresent());
        }
        boolean hasIds = sources.values().stream().allMatch(Layout::hasId);
        meta.together(() -> {
            meta.write(
                    Meta.HISTORIES,
                    followSchemas(cluster, plan, formats, meta, meta.histories(plan.job()), groupOffsets::committed));
            meta.write(Meta.OUTPUTS, outputs());
            if (stored.isEmpty()) {
                topics.tables().forEach(table -> meta.write(TableCheckpoint.entry(table), TableCheckpoint.empty()));
            }
            if (!hasIds && meta.read(Meta.GENERATION).isEmpty()) {
                meta.write(Meta.GENERATION, UUID.randomUUID().toString());
            }
            meta.write(Meta.LAYOUT, layout);
        });
        generation = currentGeneration();
    }

    /**
     * Stores the plan's schemas, and lets {@code formats} read each record with its own. Returns the histories to store.
     *
     * @param positions where the job stands in its sources
     */
    public static Map<String, SchemaHistory> followSchemas(
            Cluster cluster,
            Plan plan,
            Formats formats,
            Meta meta,
            Map<String, SchemaHistory> stored,
            Supplier<Map<TopicPartition, Long>> positions) {
        formats.rowSchemas().archiveIn(meta);
        formats.rowSchemas().keep(plan.stream());
        plan.joins().forEach(join -> formats.rowSchemas().keep(join.right()));
        List<String> sources = new JobTopics(plan.job()).sources();
        Map<String, SchemaHistory> histories = SchemaHistory.follow(
                stored,
                plan,
                formats.rowSchemas(),
                cluster.topics()
                        .require(SchemaHistory.topicsOf(plan).stream()
                                .map(Source::topic)
                                .collect(toSet())),
                topic -> sources.contains(topic)
                        ? Maps.filterKeys(
                                positions.get(), partition -> partition.topic().equals(topic))
                        : cluster.topics().ends(List.of(topic), IsolationLevel.READ_UNCOMMITTED));
        meta.inform(formats, histories);
        return histories;
    }

    /** Fixes where the job begins, so that all that is deleted from there on is known to be missed. */
    private void storeFirstOffsets(boolean hasRun) {
        Map<TopicPartition, Long> offsets =
                cluster.topics().starts(cluster.topics().partitions(topics.consumed()));
        Map<TopicPartition, Long> committed =
                Maps.filterKeys(groupOffsets.committed(), Set.copyOf(offsets.keySet())::contains);
        if (!hasRun
                && committed.entrySet().stream()
                        .anyMatch(read -> topics.tables().contains(read.getKey().topic())
                                && read.getValue() > offsets.getOrDefault(read.getKey(), 0L))) {
            meta.refresh(); // another copy may have made the first start
            if (meta.layout().isEmpty()) {
                throw Layout.needsReset("the consumer group '" + plan.job().name()
                        + "' has read the table, but the job has no record of it");
            }
            return;
        }
        if (hasRun && committed.isEmpty()) {
            requireNothingJoined();
        }
        if (committed.keySet().stream()
                .noneMatch(partition ->
                        partition.topic().equals(plan.job().stream().topic()))) {
            offsets.putAll(groupOffsets.startOf(plan.job().stream()));
        }
        offsets.putAll(committed);
        groupOffsets.moveTo(offsets);
    }

    private void requireNothingJoined() {
        List<String> written =
                List.of(plan.job().output().topic(), plan.job().unmatched().topic());
        if (cluster.topics().ends(written, IsolationLevel.READ_COMMITTED).values().stream()
                .anyMatch(end -> end > 0)) {
            throw positionUnknown(plan.job());
        }
    }

    /** For a job in format 1 whose group's offsets have expired. */
    public static Failure positionUnknown(Job job) {
        return new Failure("The offsets of the consumer group '" + job.name()
                + "' have expired, and the release that last ran it kept no copy. Set them for '"
                + job.stream().topic()
                + "' with kafka-consumer-groups.sh, or join the whole stream again after `kmerge reset --from-start`.");
    }

    /**
     * Copies that differ in these would each write a part of the rows. Bare Avro's readers could not tell two schemas
     * apart.
     */
    private Map<String, String> outputs() {
        Job job = plan.job();
        return Map.of(
                "output.topic", job.output().topic(),
                "output.format", job.output().format().toString(),
                "output.columns",
                        job.output().format() == Format.AVRO
                                ? ""
                                        + SchemaNormalization.parsingFingerprint64(
                                                plan.output().schema())
                                : "",
                "unmatched.topic", job.unmatched().topic(),
                "unmatched.format", job.unmatched().format().toString());
    }

    /** What to tell a user whose copy writes something else than the copy that started last. */
    private Optional<String> otherOutput() {
        return meta.read(Meta.OUTPUTS)
                .map(theirs -> new TreeSet<>(
                        Maps.difference(theirs, outputs()).entriesDiffering().keySet()))
                .filter(differing -> !differing.isEmpty())
                .map(
                        differing -> "Another copy of '" + plan.job().name() + "' runs with another "
                                + String.join(" and ", differing)
                                + ", and each would write a part of the rows. Stop every copy before such a change, or give this job another 'name'.");
    }

    private void requireAlone(String otherwise) {
        Stopwatch waited = Stopwatch.createStarted();
        while (groupOffsets.hasMembers()) {
            if (waited.elapsed().compareTo(LONGEST_SESSION) > 0) {
                throw new Failure(otherwise);
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(250));
        }
    }

    public Meta meta() {
        return meta;
    }

    public Limits limits() {
        return limits;
    }

    /** Takes in the topics' settings as they are now. */
    public void refreshLimits() {
        limits = provisioner.limits(partitions);
    }

    /** Changes with every reset, so that local state from before it is never taken for current. */
    public String generation() {
        return generation;
    }

    private String currentGeneration() {
        return meta.read(Meta.GENERATION)
                .orElseGet(() -> requireNonNull(cluster.topics()
                                .require(List.of(topics.index(0)))
                                .get(topics.index(0)))
                        .topicId()
                        .toString());
    }

    /** Throws where a source topic has since been deleted, made again or, for the stream, given more partitions. */
    public void verifySources() {
        startVerifyingSources().run();
    }

    /** Asks now for what {@link #verifySources} needs, and returns the rest of it. */
    public Runnable startVerifyingSources() {
        Supplier<Map<String, TopicDescription>> described = cluster.topics().startRequiring(topics.sources());
        return () -> layout.requireFacts(Layout.of(plan, described.get()));
    }

    /** Throws where the job has been reset or changed while this copy was not in its group. */
    public void verifyMembership() {
        meta.refresh();
        requireNoReset();
        if (!currentGeneration().equals(generation)) {
            throw new Failure("'" + plan.job().name() + "' was reset while this copy was cut off; start it again.");
        }
        otherOutput().ifPresent(sentence -> {
            throw new Failure(sentence);
        });
    }
}
