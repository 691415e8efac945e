package dev.kmerge.unmatched.replay;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.Deployment;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Limits;
import dev.kmerge.admin.Meta;
import dev.kmerge.codec.Formats;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Failure;
import dev.kmerge.problem.Visible;
import dev.kmerge.spec.Job;
import dev.kmerge.unmatched.dryrun.CurrentTables;
import dev.kmerge.unmatched.dryrun.DryRun;
import dev.kmerge.unmatched.dryrun.JoinOutcome;
import dev.kmerge.unmatched.dryrun.ReplayBlocker;
import dev.kmerge.unmatched.letters.Letter;
import dev.kmerge.unmatched.letters.LetterReader;
import dev.kmerge.unmatched.letters.LettersByReading;
import dev.kmerge.unmatched.letters.ReplayLog;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Queues the readings whose dead letters would now match, once each, for the running or next copy of the job. */
public final class Replay {
    private static final int MOST_ATTEMPTS = 8;
    private static final int FIRST_PAUSE_MS = 500;

    /** Which letters to replay: those with this key and from this time on, where null stands for any. */
    public record Selection(@Nullable String key, @Nullable Instant since) {
        private boolean hasKeyOf(Letter letter) {
            return key == null || key.equals(letter.content().key());
        }

        private boolean includes(Letter letter) {
            return hasKeyOf(letter) && (since == null || letter.time() >= since.toEpochMilli());
        }
    }

    /**
     * What a replay came to. Reasons are ends of sentences.
     *
     * @param skipped the records that cannot be joined again, by reason
     * @param refused the readings that would match but might repeat a matched row, by reason
     * @param unreadable the records of the topic that are not dead letters in its format
     */
    public record Result(
            ReadingCount queued,
            ReadingCount missing,
            Map<String, ReadingCount> skipped,
            Map<String, ReadingCount> refused,
            long unreadable) {}

    private final Plan plan;
    private final Selection selection;
    private final ReplayLog replayLog;
    private final DryRun now;
    private final LettersByReading letters;
    private final Result result;
    private final ReadingCount uncommitted = new ReadingCount();

    private Replay(
            Plan plan,
            Selection selection,
            ReplayLog replayLog,
            DryRun now,
            LettersByReading letters,
            long unreadable) {
        this.plan = plan;
        this.selection = selection;
        this.replayLog = replayLog;
        this.now = now;
        this.letters = letters;
        result = nothing(unreadable);
    }

    private static Result nothing(long unreadable) {
        return new Result(new ReadingCount(), new ReadingCount(), new TreeMap<>(), new TreeMap<>(), unreadable);
    }

    /** The shell command that replays one key or, with null, all. */
    public static String command(String topologyFile, @Nullable String key) {
        String option = key == null ? "" : (key.startsWith("-") ? " --key=" : " --key ") + Visible.shellWord(key);
        return "kmerge replay " + Visible.shellWord(topologyFile) + option;
    }

    /** A dry run writes nothing, and counts as queued what would be. */
    public static Result run(Plan plan, Formats formats, Cluster cluster, Selection selection, boolean isDryRun) {
        Job job = plan.job();
        Optional<TopicDescription> unmatched =
                cluster.topics().find(job.unmatched().topic());
        if (unmatched.isEmpty()) {
            return nothing(0);
        } else if (cluster.topics().find(new JobTopics(job).meta()).isEmpty()) {
            throw new Failure("The job '" + job.name() + "' has never run at " + cluster.address()
                    + ", so the dead letters in '" + job.unmatched().topic() + "' are another job's.");
        }
        Limits limits = isDryRun ? null : new Deployment(cluster, plan, formats).limits();
        Meta meta = Meta.consult(cluster, job, formats);
        try (CurrentTables tables = new CurrentTables(plan, formats, cluster, meta);
                ReplayLog replayLog =
                        new ReplayLog(job, cluster, unmatched.get().topicId());
                LetterReader reader = new LetterReader(job, formats, cluster, replayLog, null);
                LettersByReading letters = new LettersByReading(formats.rowSchemas())) {
            // The tables come first, so that a miss from before a row that is seen here is among the letters.
            DryRun now = tables.catchUp();
            replayLog.catchUp(IsolationLevel.READ_COMMITTED);
            reader.readToEnd(IsolationLevel.READ_UNCOMMITTED, letter -> {
                // In a chain, a selected reading may have letters under other keys too.
                if (plan.joins().size() > 1 || letter.content().key() == null || selection.hasKeyOf(letter)) {
                    letters.add(letter);
                }
            });
            Replay replay = new Replay(plan, selection, replayLog, now, letters, reader.unreadable());
            if (limits == null) {
                letters.forEachReading(ofOne -> replay.judge(ofOne, reading -> true, (reading, open) -> {}));
                replay.committed();
            } else {
                replay.queue(cluster, limits);
            }
            return replay.result;
        }
    }

    /** Replays that run at once end each other's transactions, so each gives way for longer and longer. */
    private void queue(Cluster cluster, Limits limits) {
        for (int attempt = 1; ; attempt++) {
            try (ReplayQueue queue =
                    new ReplayQueue(plan.job(), cluster, replayLog, limits.partitions(), this::committed)) {
                queue.takeOver();
                letters.forEachReading(ofOne -> {
                    judge(ofOne, reading -> ReplayQueue.fits(reading, limits), queue::add);
                    queue.commitIfDue();
                });
                queue.commit();
                return;
            } catch (KafkaException e) {
                if (!ReplayQueue.isTakenOver(e)) {
                    throw cluster.explain(e);
                } else if (attempt == MOST_ATTEMPTS) {
                    throw new Failure(
                            "Other replays of '" + plan.job().name()
                                    + "' keep taking over; run this one again when they are done.",
                            e);
                }
            }
            uncommitted.clear();
            result.missing().clear();
            result.skipped().clear();
            result.refused().clear();
            long pause = (long) FIRST_PAUSE_MS << (attempt - 1);
            Uninterruptibles.sleepUninterruptibly(
                    Duration.ofMillis(ThreadLocalRandom.current().nextLong(pause, 2 * pause)));
        }
    }

    private void committed() {
        uncommitted.moveTo(result.queued());
    }

    /** Decides on the letters of one reading. */
    private void judge(List<Letter> all, Predicate<SourceRecord> fits, BiConsumer<SourceRecord, List<Letter>> queue) {
        List<Letter> open = all.stream()
                .filter(letter -> !replayLog.has(letter.partition(), letter.offset(), letter.time()))
                .toList();
        Optional<Letter> selected = open.stream().filter(selection::includes).findFirst();
        if (selected.isEmpty()) {
            return;
        }
        List<DeadLetter> contents = open.stream().map(Letter::content).toList();
        DeadLetter letter = selected.get().content();
        String obstacle = ReplayBlocker.toJoining(plan, letter);
        if (obstacle != null) {
            count(result.skipped(), obstacle, letter);
        } else if (!now.attempt(letter.origin()).improvesOn(JoinOutcome.of(plan, contents))) {
            result.missing().add(letter.key());
        } else if (contents.stream().allMatch(other -> ReplayBlocker.toRepeating(plan, other) != null)) {
            count(result.refused(), requireNonNull(ReplayBlocker.toRepeating(plan, letter)), letter);
        } else if (!fits.test(letter.origin())) {
            count(result.skipped(), "the reading is larger than the job's internal topics take", letter);
        } else {
            queue.accept(letter.origin(), open);
            uncommitted.add(letter.key());
        }
    }

    private static void count(Map<String, ReadingCount> byReason, String reason, DeadLetter letter) {
        byReason.computeIfAbsent(reason, _ -> new ReadingCount()).add(letter.key());
    }
}
