package dev.kmerge.unmatched.report;

import static java.util.Objects.requireNonNull;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Formats;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.PerRowSchema;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowDecoder;
import dev.kmerge.codec.Scalar;
import dev.kmerge.codec.json.JsonEncoder;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.deadletter.Reason;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.plan.Plan;
import dev.kmerge.unmatched.dryrun.DryRun;
import dev.kmerge.unmatched.dryrun.JoinOutcome;
import dev.kmerge.unmatched.dryrun.ReplayBlocker;
import dev.kmerge.unmatched.dryrun.TableCopy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says of unmatched keys what the tables make of them now. */
final class KeyDiagnosis {
    /** A search for suggestions reads a whole table, so the next waits this many times as long as it took. */
    private static final int REST_FACTOR = 50;

    private static final Duration NO_NEED_TO_REST = Duration.ofMillis(50);
    private static final int LONGEST_SAMPLE = 16 << 10;

    private final Plan plan;
    private final RowDecoder readings;
    private final PerRowSchema<JsonEncoder> encoders =
            new PerRowSchema<>(rowSchema -> new JsonEncoder(rowSchema.schema(), JsonEncoder.Times.ISO));
    private long nextSearch = System.nanoTime();

    KeyDiagnosis(Plan plan, Formats formats) {
        this.plan = plan;
        readings = formats.decoder(plan.job().stream());
    }

    /** Brings the entries' suggestions up to date, unless it has just done so at some cost. */
    void suggest(List<LetterCounts.Entry> entries, DryRun now) {
        long start = System.nanoTime();
        if (start - nextSearch < 0) {
            return;
        }
        for (int join = 0; join < plan.joins().size(); join++) {
            if (plan.joins().get(join).rightKey().kinds().contains(Scalar.Kind.TEXT)) {
                suggest(entries, plan.joins().get(join).spec().name(), now.table(join));
            }
        }
        long took = System.nanoTime() - start;
        nextSearch = start + (took < NO_NEED_TO_REST.toNanos() ? 0 : REST_FACTOR * took);
    }

    private static void suggest(List<LetterCounts.Entry> entries, String join, TableCopy table) {
        List<LetterCounts.Entry> stale = entries.stream()
                .filter(entry -> entry.reason == Reason.NO_MATCH && entry.key != null && join.equals(entry.join))
                .filter(entry -> entry.suggestedAt != table.changes())
                .toList();
        List<@Nullable String> found = NearMisses.find(
                stale.stream().map(entry -> requireNonNull(entry.key)).toList(), table::forEachKey);
        for (int i = 0; i < stale.size(); i++) {
            stale.get(i).suggestion = found.get(i);
            stale.get(i).suggestedAt = table.changes();
        }
    }

    boolean isResolvable(DeadLetter sample, DryRun now) {
        if (ReplayBlocker.toJoining(plan, sample) != null) {
            return false;
        }
        JoinOutcome outcome = now.attempt(sample.origin());
        return JoinOutcome.isRefusal(sample.reason())
                ? !outcome.isRefused()
                : outcome.matched().get(Math.max(0, JoinOutcome.joinOf(plan, sample.join())));
    }

    UnmatchedKey of(LetterCounts.Entry entry, DeadLetter sample, boolean showsSample) {
        return new UnmatchedKey(
                entry.join,
                entry.key,
                entry.reason,
                entry.count,
                Instant.ofEpochMilli(entry.first),
                Instant.ofEpochMilli(entry.last),
                entry.suggestion,
                entry.isResolvable,
                entry.isResolvable && JoinOutcome.isRefusal(entry.reason)
                        ? "What kept this reading out has been mended; replay it."
                        : sample.detail(),
                showsSample ? json(sample.origin()) : null);
    }

    private @Nullable String json(SourceRecord record) {
        try {
            Row row = record.topic().equals(plan.job().stream().topic())
                    ? readings.decode(record.partition(), record.offset(), record.key(), record.value())
                    : null;
            if (row == null || row.bytes().length > LONGEST_SAMPLE) {
                return null;
            }
            return encoders.get(row.rowSchema()).text(new Input(row.bytes(), row.start()), new Output());
        } catch (BadRecord e) {
            return null;
        }
    }
}
