package dev.kmerge.unmatched.report;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Meta;
import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import dev.kmerge.unmatched.dryrun.BackgroundWork;
import dev.kmerge.unmatched.dryrun.CurrentTables;
import dev.kmerge.unmatched.dryrun.DryRun;
import dev.kmerge.unmatched.letters.LetterReader;
import dev.kmerge.unmatched.letters.ReplayLog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Follows what is unmatched in a job, over all its copies. Each look reads what the topics have gained
 * since the last, and the tables are not read until there is a dead letter. After a {@link Failure} it starts afresh.
 */
public final class UnmatchedKeys implements AutoCloseable {
    /** A heap allowance that suits a process which also runs the join. */
    public static final long BESIDE_A_JOIN = 48 << 20;

    /**
     * How much is unmatched.
     *
     * @param letters the dead letters that have not been replayed
     * @param keys how many entries the whole list has
     * @param unlisted the letters whose keys came after the heap allowance was used up
     * @param unreadable the records of the topic that are not dead letters in its format
     */
    public record Totals(long letters, int keys, long unlisted, long unreadable) {}

    /** The totals, and the keys with the most letters first. */
    public record Snapshot(Totals totals, List<UnmatchedKey> keys) {}

    private final Plan plan;
    private final Formats formats;
    private final Cluster cluster;
    private final @Nullable Instant since;
    private final long heapBytes;
    private Map<String, String> topicsSeen = Map.of();
    private Map<TopicPartition, Long> starts = Map.of();
    private KeyDiagnosis diagnosis;
    private LetterCounts letterCounts;
    private @Nullable Meta meta;
    private @Nullable ReplayLog replayLog;
    private @Nullable LetterReader letters;
    private @Nullable CurrentTables tables;

    /**
     * @param since the time of the earliest miss that counts; null for all
     * @param heapBytes about the most heap that the keys may take
     */
    public UnmatchedKeys(Plan plan, Formats formats, Cluster cluster, @Nullable Instant since, long heapBytes) {
        this.plan = plan;
        this.formats = formats;
        this.cluster = cluster;
        this.since = since;
        this.heapBytes = heapBytes;
        diagnosis = new KeyDiagnosis(plan, formats);
        letterCounts = new LetterCounts(plan, formats.rowSchemas(), heapBytes);
    }

    /** Catches up, and gives the first {@code most} keys, with their samples. */
    public Snapshot snapshot(int most) {
        List<UnmatchedKey> keys = new ArrayList<>();
        return new Snapshot(look(most, true, keys::add), keys);
    }

    /** Catches up, and hands over every key in turn, without samples. */
    public Totals forEach(Consumer<UnmatchedKey> each) {
        return look(Integer.MAX_VALUE, false, each);
    }

    private synchronized Totals look(int most, boolean showsSamples, Consumer<UnmatchedKey> each) {
        try {
            readLetters();
            if (tables != null) {
                List<LetterCounts.Entry> top = letterCounts.top(most);
                DryRun now = tables.catchUp();
                CompletableFuture<Void> suggestions = BackgroundWork.run(() -> diagnosis.suggest(top, now));
                try {
                    top.forEach(
                            entry -> entry.isResolvable = diagnosis.isResolvable(letterCounts.sampleOf(entry), now));
                } finally {
                    BackgroundWork.finish(suggestions);
                }
                suggestions.join();
                top.forEach(entry -> each.accept(diagnosis.of(entry, letterCounts.sampleOf(entry), showsSamples)));
            }
            return new Totals(
                    letterCounts.letters(),
                    letterCounts.size(),
                    letterCounts.unlisted(),
                    letters == null ? 0 : letters.unreadable());
        } catch (RuntimeException e) {
            close(); // a batch may be half counted
            throw e;
        }
    }

    private void readLetters() {
        JobTopics names = new JobTopics(plan.job());
        String unmatched = plan.job().unmatched().topic();
        Map<String, TopicDescription> topics = cluster.topics()
                .describe(Stream.concat(Stream.of(unmatched, names.replayed(), names.index(0)), names.tables().stream())
                        .toList());
        Map<String, String> seen = Map.copyOf(Maps.transformValues(
                topics, topic -> topic.topicId() + "/" + topic.partitions().size()));
        if (!seen.equals(topicsSeen)) {
            meta = Meta.consult(cluster, plan.job(), formats);
            close();
            topicsSeen = seen;
        }
        TopicDescription topic = topics.get(unmatched);
        if (topic == null) {
            return;
        }
        if (replayLog == null) {
            replayLog = new ReplayLog(plan.job(), cluster, topic.topicId());
        }
        Map<TopicPartition, Long> startsNow = cluster.topics()
                .offsets(
                        cluster.topics().partitions(unmatched), OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
        // Counts and times cannot be taken back, so letters that are replayed or expire mean counting again.
        if (replayLog.catchUp(IsolationLevel.READ_COMMITTED) || !startsNow.equals(starts)) {
            forgetLetters();
            starts = startsNow;
        }
        if (letters == null) {
            letters = new LetterReader(plan.job(), formats, cluster, replayLog, since);
        }
        letters.readToEnd(IsolationLevel.READ_COMMITTED, letter -> {
            if (tables == null) {
                tables = new CurrentTables(plan, formats, cluster, requireNonNull(meta));
            }
            letterCounts.add(letter);
        });
    }

    private void forgetLetters() {
        if (letters != null) {
            letters.close();
            letters = null;
        }
        letterCounts.close();
        letterCounts = new LetterCounts(plan, formats.rowSchemas(), heapBytes);
        diagnosis = new KeyDiagnosis(plan, formats);
    }

    /** Lets go of all that it has read. A later look reads it again. */
    @Override
    public synchronized void close() {
        forgetLetters();
        if (replayLog != null) {
            replayLog.close();
            replayLog = null;
        }
        if (tables != null) {
            tables.close();
            tables = null;
        }
    }
}
