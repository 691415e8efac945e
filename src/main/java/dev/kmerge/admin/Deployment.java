package dev.kmerge.admin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.kmerge.codec.Shapes;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Job;
import dev.kmerge.spec.Source;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownMemberIdException;

/** A job that is ready to run on a cluster: its topics exist, and its stored state suits its plan. */
public final class Deployment {
    /** Set in the meta topic while a reset is under way. */
    static final String RESETTING = "resetting";

    private final Plan plan;
    private final Provision provision;
    private final Layout layout;
    private final Limits limits;
    private final String generation;

    private Deployment(Plan plan, Provision provision, Layout layout, Limits limits, String generation) {
        this.plan = plan;
        this.provision = provision;
        this.layout = layout;
        this.limits = limits;
        this.generation = generation;
    }

    /** Checks and completes what the job needs. From then on {@code shapes} keeps stored rows' schemas on the cluster. */
    public static Deployment prepare(Cluster cluster, Plan plan, Shapes shapes) {
        JobTopics topics = new JobTopics(plan.job());
        Access.require(cluster, topics);
        Provision provision = new Provision(cluster, topics);
        Map<String, TopicDescription> sources = provision.sources();
        Layout layout = Layout.of(plan, sources);
        Meta meta = cluster.find(topics.meta()).isPresent() ? new Meta(cluster, topics) : null;
        Optional<Layout> stored = meta == null ? Optional.empty() : meta.layout();
        if (meta != null && meta.read(RESETTING) != null) {
            throw new Failure("A reset of '" + plan.job().name() + "' was not finished; run `kmerge reset` again.");
        }
        if (stored.isPresent()) {
            shapes.archiveIn(requireNonNull(meta));
            layout = stored.get().follow(layout, plan, shapes);
            Set<String> lost = Sets.difference(
                    Set.copyOf(topics.partitioned()),
                    cluster.describe(topics.partitioned()).keySet());
            if (!lost.isEmpty()) {
                throw Layout.needsReset("the internal topic '" + Collections.min(lost) + "' is gone");
            }
        }
        Limits limits = provision.complete(
                requireNonNull(sources.get(plan.job().stream().topic()))
                        .partitions()
                        .size());
        if (meta == null) {
            meta = new Meta(cluster, topics);
        }
        if (stored.isEmpty()) {
            startStream(cluster, plan.job());
        }
        record(layout, meta, plan, shapes);
        String generation =
                cluster.find(topics.index(0)).orElseThrow().topicId().toString();
        return new Deployment(plan, provision, layout, limits, generation);
    }

    private static void startStream(Cluster cluster, Job job) {
        Progress progress = new Progress(cluster, job);
        Set<String> read = progress.committed().keySet().stream()
                .map(TopicPartition::topic)
                .collect(toSet());
        if (!Collections.disjoint(read, new JobTopics(job).tables())
                && new Meta(cluster, new JobTopics(job)).layout().isEmpty()) {
            throw Layout.needsReset(
                    "the consumer group '" + job.name() + "' has read the table, but the job has no record of it");
        }
        try {
            if (!read.contains(job.stream().topic()) && !job.stream().start().equals(Source.EARLIEST)) {
                progress.moveToStart(job.stream());
            }
        } catch (Failure e) {
            // Where the group has members, another copy has just made the first start.
            if (!(e.getCause() instanceof UnknownMemberIdException)) {
                throw e;
            }
        }
    }

    static void record(Layout layout, Meta meta, Plan plan, Shapes shapes) {
        shapes.archiveIn(meta);
        shapes.keep(plan.stream());
        plan.joins().forEach(join -> shapes.keep(join.right()));
        meta.store(layout);
    }

    public Limits limits() {
        return limits;
    }

    /** Changes with every reset, so that local state from before it is never taken for current. */
    public String generation() {
        return generation;
    }

    /** Throws where a source topic has since been deleted, made again or, for the stream, given more partitions. */
    public void verify() {
        layout.requireFacts(Layout.of(plan, provision.sources()));
    }
}
