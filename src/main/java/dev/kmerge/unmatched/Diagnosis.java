package dev.kmerge.unmatched;

import static java.util.Objects.requireNonNull;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Formats;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.PerShape;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowDecoder;
import dev.kmerge.codec.Scalar;
import dev.kmerge.codec.json.JsonEncoder;
import dev.kmerge.join.DeadLetter;
import dev.kmerge.join.Origin;
import dev.kmerge.join.Reason;
import dev.kmerge.plan.Plan;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says of unmatched keys what the tables make of them now. */
final class Diagnosis {
    /** A search for suggestions reads a whole table, so the next waits this many times as long as it took. */
    private static final int REST_FACTOR = 50;

    private static final Duration NO_NEED_TO_REST = Duration.ofMillis(50);
    private static final int LONGEST_SAMPLE = 16 << 10;

    private final Plan plan;
    private final RowDecoder readings;
    private final PerShape<JsonEncoder> encoders =
            new PerShape<>(shape -> new JsonEncoder(shape.schema(), JsonEncoder.Times.ISO));
    private long nextSearch = System.nanoTime();

    Diagnosis(Plan plan, Formats formats) {
        this.plan = plan;
        readings = formats.decoder(plan.job().stream());
    }

    /** Brings the entries' suggestions up to date, unless it has just done so at some cost. */
    void suggest(List<Census.Entry> entries, Rehearsal now) {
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

    private static void suggest(List<Census.Entry> entries, String join, TableCopy table) {
        List<Census.Entry> stale = entries.stream()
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

    boolean isResolvable(DeadLetter sample, Rehearsal now) {
        if (Obstacle.toJoining(plan, sample) != null) {
            return false;
        }
        Passage passage = now.attempt(sample.origin());
        return Passage.isRefusal(sample.reason())
                ? !passage.isRefused()
                : passage.matched().get(Math.max(0, Passage.joinOf(plan, sample.join())));
    }

    UnmatchedKey of(Census.Entry entry, DeadLetter sample, boolean showsSample) {
        return new UnmatchedKey(
                entry.join,
                entry.key,
                entry.reason,
                entry.count,
                Instant.ofEpochMilli(entry.first),
                Instant.ofEpochMilli(entry.last),
                entry.suggestion,
                entry.isResolvable,
                entry.isResolvable && Passage.isRefusal(entry.reason)
                        ? "What kept this reading out has been mended; replay it."
                        : sample.detail(),
                showsSample ? json(sample.origin()) : null);
    }

    private @Nullable String json(Origin record) {
        try {
            Row row = record.topic().equals(plan.job().stream().topic())
                    ? readings.decode(record.partition(), record.offset(), record.key(), record.value())
                    : null;
            if (row == null || row.bytes().length > LONGEST_SAMPLE) {
                return null;
            }
            return encoders.get(row.shape()).text(new Input(row.bytes(), row.start()), new Output());
        } catch (BadRecord e) {
            return null;
        }
    }
}
