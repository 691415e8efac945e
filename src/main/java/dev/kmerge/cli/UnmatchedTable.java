package dev.kmerge.cli;

import com.google.common.base.Ascii;
import dev.kmerge.join.deadletter.Reason;
import dev.kmerge.problem.Counted;
import dev.kmerge.problem.Visible;
import dev.kmerge.spec.Job;
import dev.kmerge.unmatched.replay.Replay;
import dev.kmerge.unmatched.report.UnmatchedKey;
import dev.kmerge.unmatched.report.UnmatchedKeys;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Words what is unmatched for a terminal. */
final class UnmatchedTable {
    private static final int LONGEST_KEY = 80;
    private static final List<String> HEADER =
            List.of("COUNT", "JOIN", "KEY", "REASON", "FIRST SEEN", "LAST SEEN", "NOW");

    private UnmatchedTable() {}

    static void print(List<UnmatchedKey> keys, PrintWriter out) {
        if (keys.isEmpty()) {
            return;
        }
        List<List<String>> rows = Stream.concat(Stream.of(HEADER), keys.stream().map(UnmatchedTable::row))
                .toList();
        StringJoiner layout = new StringJoiner("  ", "", "  %s%n");
        for (int i = 0; i < HEADER.size() - 1; i++) {
            int column = i;
            int width = rows.stream()
                    .mapToInt(row -> row.get(column).length())
                    .max()
                    .orElseThrow();
            layout.add((column == 0 ? "%" : "%-") + width + "s");
        }
        rows.forEach(row -> out.printf(Locale.ROOT, layout.toString(), row.toArray()));
    }

    private static List<String> row(UnmatchedKey key) {
        return List.of(
                String.format(Locale.ROOT, "%,d", key.count()),
                cell(key.join()),
                cell(key.key()),
                key.reason().toString(),
                key.firstSeen().truncatedTo(ChronoUnit.SECONDS).toString(),
                key.lastSeen().truncatedTo(ChronoUnit.SECONDS).toString(),
                outlook(key));
    }

    private static String outlook(UnmatchedKey key) {
        if (key.resolvable()) {
            return key.reason() == Reason.BAD_RECORD ? "would be joined" : "would match";
        }
        return key.suggestion() != null ? "did you mean " + cell(key.suggestion()) + "?" : Visible.text(key.detail());
    }

    static String cell(@Nullable String key) {
        return key == null ? "-" : Visible.key(Ascii.truncate(key, LONGEST_KEY, "..."));
    }

    static void sumUp(UnmatchedKeys.Snapshot snapshot, Job job, Path file, PrintWriter err) {
        UnmatchedKeys.Totals totals = snapshot.totals();
        int shown = snapshot.keys().size();
        if (totals.letters() == 0) {
            err.println("Nothing is unmatched in '" + job.unmatched().topic() + "'.");
            return;
        }
        err.println(Counted.of(totals.letters(), "dead letter") + " under " + Counted.of(totals.keys(), "key")
                + (shown < totals.keys() ? "; these are the first " + shown + ", and -o json lists all." : "."));
        if (snapshot.keys().stream().anyMatch(UnmatchedKey::resolvable)) {
            err.println("To join those that would match, with the same Kafka options: "
                    + Replay.command(file.toString(), null));
        }
    }

    static void noteUnreadable(long count, Job job, PrintWriter err) {
        if (count > 0) {
            err.println("Passed over " + Counted.of(count, "record") + " in '"
                    + job.unmatched().topic() + "' that cannot be read as a dead letter in 'format: "
                    + job.unmatched().format() + "'.");
        }
    }
}
