package dev.kmerge.join.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.join.table.RowMatcher.Verdict;
import dev.kmerge.join.table.TableRow;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.spec.AsOf;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Words the dead letters of one join. */
public final class LetterFactory {
    private static final int MOST_NAMED = 5;

    private final JoinPlan plan;
    private final String table;

    public LetterFactory(JoinPlan plan) {
        this.plan = plan;
        this.table = plan.spec().table().topic();
    }

    public static DeadLetter badRecord(SourceRecord origin, @Nullable String join, BadRecord bad) {
        return new DeadLetter(Reason.BAD_RECORD, join, null, "The record cannot be read: " + bad.cause() + ".", origin);
    }

    /** For the offsets from the origin's up to {@code end}, which the stream no longer has. */
    public static DeadLetter gap(SourceRecord first, long end) {
        return new DeadLetter(
                Reason.BAD_RECORD,
                null,
                null,
                "Retention deleted %d offset%s of this partition, up to %d, before the job read them."
                        .formatted(end - first.offset(), end - first.offset() == 1 ? "" : "s", end - 1),
                first);
    }

    public DeadLetter nullKey(SourceRecord origin) {
        return letter(
                Reason.NULL_KEY,
                null,
                "The key (" + String.join(", ", plan.leftKeyColumns()) + ") is null, and null matches nothing.",
                origin);
    }

    public DeadLetter tooLargeForOutput(SourceRecord origin, byte @Nullable [] key, int size) {
        return letter(
                Reason.TOO_LARGE,
                key,
                "The joined row has " + size
                        + " bytes, which the output topic would refuse; raise its max.message.bytes, or carry fewer columns.",
                origin);
    }

    public DeadLetter refusedByOutput(SourceRecord origin, byte @Nullable [] key, String why) {
        return letter(Reason.BAD_RECORD, key, "The output topic would refuse the row: " + why + ".", origin);
    }

    public DeadLetter tooLargeToCarry(SourceRecord origin, byte @Nullable [] key, int size, int limit) {
        return letter(
                Reason.TOO_LARGE,
                key,
                "The record takes " + size + " bytes inside the job, over the limit of " + limit + ".",
                origin);
    }

    public DeadLetter repeatedReading(SourceRecord origin, byte[] key, String first) {
        return letter(
                Reason.DUPLICATE_KEY,
                key,
                DeadLetter.REPEATED_READING + first
                        + " came first with this key, and 'validate' allows a key one reading.",
                origin);
    }

    public DeadLetter of(Verdict verdict, SourceRecord origin, byte[] key, List<TableRow> partners) {
        AsOf asOf = plan.spec().asOf();
        String text = plan.leftKey().text(key);
        String withKey = text == null ? "" : " with the key '" + DeadLetter.cut(text) + "'";
        String detail = switch (verdict) {
            case NO_ROW -> "'" + table + "' has no row" + withKey + (asOf == null ? "" : when(asOf)) + ".";
            case TOO_FAR -> "The nearest row" + withKey + " in '" + table + "' is further away than 'tolerance'.";
            case REJECTED ->
                (asOf == null
                                ? "No row" + withKey + " in '" + table + "' passes"
                                : "The version chosen" + withKey + " does not pass")
                        + " 'where'.";
            case TOO_LATE -> "The version" + withKey + " that this reading needs is older than 'history' keeps.";
            case REPEATED ->
                "'" + table + "' has " + partners.size() + " rows" + withKey + " (" + name(partners)
                        + "), and 'validate' allows one; delete the others, then replay.";
            case MATCHED -> throw new IllegalArgumentException("A match is no miss.");
        };
        Reason reason = verdict == Verdict.REPEATED
                ? Reason.DUPLICATE_KEY
                : verdict == Verdict.TOO_LATE ? Reason.TOO_LATE : Reason.NO_MATCH;
        return new DeadLetter(reason, plan.spec().name(), text, detail, origin);
    }

    private static String when(AsOf asOf) {
        return switch (asOf.direction()) {
            case BACKWARD ->
                asOf.allowExactMatches() ? " at or before the reading's time" : " before the reading's time";
            case FORWARD -> asOf.allowExactMatches() ? " at or after the reading's time" : " after the reading's time";
            case NEAREST -> asOf.allowExactMatches() ? "" : " at another time than the reading's";
        };
    }

    private String name(List<TableRow> rows) {
        return rows.stream()
                .limit(MOST_NAMED)
                .map(TableRow::written)
                .map(row -> SourceRecord.place(table, row.partition(), row.offset())
                        + (row.recordKey() == null
                                ? ""
                                : " keyed '" + DeadLetter.cut(new String(row.recordKey(), UTF_8)) + "'"))
                .collect(joining(", ", "", rows.size() > MOST_NAMED ? ", ..." : ""));
    }

    private DeadLetter letter(Reason reason, byte @Nullable [] key, String detail, SourceRecord origin) {
        return new DeadLetter(
                reason, plan.spec().name(), key == null ? null : plan.leftKey().text(key), detail, origin);
    }
}
