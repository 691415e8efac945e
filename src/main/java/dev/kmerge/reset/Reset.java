package dev.kmerge.reset;

import com.google.common.collect.Maps;
import dev.kmerge.admin.AclCheck;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.Deployment;
import dev.kmerge.admin.Fact;
import dev.kmerge.admin.GroupOffsets;
import dev.kmerge.admin.HangingTransactions;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Layout;
import dev.kmerge.admin.Limits;
import dev.kmerge.admin.Meta;
import dev.kmerge.admin.Meta.ResetPhase;
import dev.kmerge.admin.SchemaHistory;
import dev.kmerge.admin.TableCheckpoint;
import dev.kmerge.admin.TopicAdmin;
import dev.kmerge.admin.TopicLimits;
import dev.kmerge.admin.TopicProvisioner;
import dev.kmerge.admin.TopicWriter;
import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Failure;
import dev.kmerge.streams.topology.LetterRecords;
import dev.kmerge.unmatched.replay.SupersededLetters;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Replaces a job's internal topics. Their new contents are first parked in a topic of their own, and the meta topic says
 * how far the reset has come, so one that is cut short loses nothing and can be run again.
 */
public final class Reset {
    private final Cluster cluster;
    private final Plan plan;
    private final Formats formats;
    private final JobTopics topics;
    private final GroupOffsets groupOffsets;
    private final TopicProvisioner provisioner;
    private final boolean fromStart;

    /** With {@code fromStart}, the stream is read again from its beginning. */
    public Reset(Cluster cluster, Plan plan, Formats formats, boolean fromStart) {
        this.cluster = cluster;
        this.plan = plan;
        this.formats = formats;
        this.fromStart = fromStart;
        topics = new JobTopics(plan.job());
        groupOffsets = new GroupOffsets(cluster, plan.job());
        provisioner = new TopicProvisioner(cluster, topics);
    }

    /**
     * What a reset does, or would do.
     *
     * @param rebuilt the internal topics that are made anew
     * @param readings how many waiting readings are carried over
     * @param rows how many table rows are
     * @param lostRows how many table rows become dead letters, as the plan cannot hold them
     */
    public record Outcome(List<String> rebuilt, long readings, long rows, long lostRows, boolean keepsPosition) {}

    /** Empty where the job has never run. */
    public Optional<Outcome> run(boolean isDryRun) {
        int partitions =
                cluster.topics().partitions(plan.job().stream().topic()).size();
        requireStopped();
        if (cluster.topics().find(topics.meta()).isEmpty()
                && oldTopics().isEmpty()
                && groupOffsets.committed().isEmpty()) {
            return Optional.empty();
        }
        Meta meta = Meta.consult(cluster, plan.job(), formats);
        boolean isHalfDone = meta.resetPhase() == ResetPhase.PARKED;
        if (isDryRun) {
            if (isHalfDone) {
                throw new Failure("A reset of '" + plan.job().name()
                        + "' was not finished; `kmerge reset` without --dry-run finishes it.");
            }
            try (NewState state = newState(meta)) {
                return Optional.of(outcome(state, state.forEachRecord(Integer.MAX_VALUE, _ -> {}, _ -> {})));
            }
        }
        AclCheck.require(cluster, topics);
        provisioner.requireCreatable(topics.partitioned(), partitions);
        provisioner.create(
                topics.made().stream()
                        .filter(topic -> !topics.partitioned().contains(topic))
                        .toList(),
                partitions);
        if (isHalfDone) {
            finish(meta, meta.read(Target.ENTRY).orElseGet(() -> targetOfFormat1(meta)));
        }
        new HangingTransactions(cluster, topics).end();
        Outcome outcome = park(meta, partitions);
        finish(meta, meta.read(Target.ENTRY).orElseThrow());
        if (fromStart) {
            SupersededLetters.run(plan.job(), formats, cluster);
        }
        return Optional.of(outcome);
    }

    private NewState newState(Meta meta) {
        return new NewState(cluster, plan, formats, meta.layout().orElse(null), fromStart);
    }

    private Outcome outcome(NewState state, NewState.Size size) {
        return new Outcome(oldTopics(), size.readings(), size.rows(), size.lostRows(), state.keepsPosition());
    }

    private void requireStopped() {
        if (groupOffsets.hasMembers()) {
            throw running();
        }
    }

    private Failure running() {
        return new Failure("A copy of '" + plan.job().name()
                + "' is running; stop every copy first. One that was killed counts for 10 more seconds.");
    }

    /** The internal topics that exist, also those of joins that the file no longer has. */
    private List<String> oldTopics() {
        Pattern index = Pattern.compile(Pattern.quote(topics.prefix()) + "index-\\d+");
        return cluster.topics().names().stream()
                .filter(topic -> topics.partitioned().contains(topic)
                        || index.matcher(topic).matches())
                .toList();
    }

    /** Where it fails, the job is as it was. */
    private Outcome park(Meta meta, int partitions) {
        List<String> parked = List.of(topics.parked());
        // Only doing so shows that the cluster lets topics be deleted.
        provisioner.create(parked, partitions);
        cluster.topics().delete(parked);
        provisioner.create(parked, partitions);
        meta.enter(ResetPhase.BEGUN);
        Outcome outcome;
        try (NewState state = newState(meta)) {
            Map<String, SchemaHistory> histories = Deployment.followSchemas(
                    cluster, plan, formats, meta, meta.histories(plan.job()), state::positions);
            Map<TopicPartition, Long> offsets = state.offsets();
            outcome = outcome(state, write(state));
            requireStopped();
            meta.write(
                    Target.ENTRY,
                    Target.of(state.layout(), histories, topics.partitioned(), offsets, state.unreadTables()));
        } catch (RuntimeException e) {
            meta.enter(ResetPhase.NONE);
            throw e;
        }
        meta.enter(ResetPhase.PARKED);
        return outcome;
    }

    private NewState.Size write(NewState state) {
        LetterRecords letters = new LetterRecords(plan.job(), formats);
        TopicLimits unmatched = cluster.topics().limitsOf(plan.job().unmatched().topic());
        int largestRow =
                Limits.largestPacked(cluster.topics().limitsOf(topics.parked()).largestRecord());
        try (TopicWriter writer = new TopicWriter(cluster)) {
            Consumer<ProducerRecord<byte[], byte[]>> park = record -> writer.write(ParkedState.wrap(topics, record));
            return state.forEachRecord(
                    largestRow, park, letter -> park.accept(letters.of(letter, unmatched, System.currentTimeMillis())));
        }
    }

    /** A reset that format 1 began has parked only readings, and reads the tables from their start. */
    private Target targetOfFormat1(Meta meta) {
        Map<TopicPartition, Long> offsets =
                cluster.topics().starts(cluster.topics().partitions(topics.sources()));
        offsets.putAll(Maps.filterKeys(
                groupOffsets.committed(),
                partition -> partition.topic().equals(plan.job().stream().topic())));
        return Target.of(
                Layout.of(plan, cluster.topics().require(topics.sources())),
                meta.histories(plan.job()),
                topics.partitioned(),
                offsets,
                Set.copyOf(topics.tables()));
    }

    private void finish(Meta meta, Target target) {
        cluster.topics().delete(oldTopics());
        provisioner.create(target.topics(), Integer.parseInt(target.layout().fact(Fact.PARTITIONS, 0)));
        Map<TopicPartition, Long> offsets = target.positions();
        offsets.keySet()
                .retainAll(Set.copyOf(TopicAdmin.partitionsOf(
                        cluster.topics().describe(target.offsets().keySet()).values())));
        cluster.topics()
                .partitions(target.topics().stream()
                        .filter(topic -> !topics.changelogs().contains(topic))
                        .toList())
                .forEach(partition -> offsets.put(partition, 0L));
        if (!groupOffsets.moveTo(offsets)) {
            throw running();
        }
        ParkedState.deliver(cluster, topics);
        meta.together(() -> {
            target.unreadTables().forEach(table -> meta.write(TableCheckpoint.entry(table), TableCheckpoint.empty()));
            meta.write(Meta.HISTORIES, target.histories());
            meta.write(Meta.GENERATION, UUID.randomUUID().toString());
            meta.write(Meta.LAYOUT, target.layout());
            meta.enter(ResetPhase.NONE);
            meta.write(Target.ENTRY, null);
        });
        cluster.topics().delete(List.of(topics.parked()));
    }
}
