package dev.kmerge.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.sun.net.httpserver.HttpExchange;
import dev.kmerge.files.merge.FileJoin;
import dev.kmerge.files.merge.JoinReport;
import dev.kmerge.files.merge.RepeatedKey;
import dev.kmerge.files.merge.TopologyText;
import dev.kmerge.files.read.DataFile;
import dev.kmerge.plan.Side;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Join;
import dev.kmerge.spec.JoinReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Joins two uploaded files, one request at a time. Its limits keep it small beside the job that shares its heap. */
final class TryAJoin {
    static final int LARGEST_FILE = 2_000_000;
    /** JSON takes up to six bytes for one of a file's. */
    private static final int LARGEST_REQUEST = 13 * LARGEST_FILE;

    private static final int MOST_ROWS = 1_000_000;
    private static final int MOST_CELLS = 50_000_000;
    private static final int ROWS_SHOWN = 200;
    private static final int CELLS_SHOWN = 50_000;
    private static final int LONGEST_CELL = 200;
    private static final int KEYS_SHOWN = 20;

    record Upload(String name, String text) {
        DataFile file() {
            if (text.getBytes(UTF_8).length > LARGEST_FILE) {
                throw pastLimit(name + " is over " + LARGEST_FILE / 1_000_000 + " MB");
            }
            return DataFile.ofText(name, text);
        }
    }

    record Uploads(Upload left, Upload right) {}

    record Question(Upload left, Upload right, List<String> leftOn, List<String> rightOn, String how) {
        FileJoin.Request request(String chosenHow) {
            return new FileJoin.Request(
                    JoinReader.MERGE,
                    ImmutableMap.of("left_on", leftOn, "right_on", rightOn, "how", chosenHow, "indicator", "true"));
        }
    }

    record Result(
            List<String> columns,
            List<List<@Nullable String>> rows,
            Map<String, Long> rowsBySide,
            Map<String, Long> rowsByHow,
            int repeatedKeys,
            List<RepeatedKey> mostRepeated,
            String topology,
            Set<String> notes) {}

    synchronized Reply columns(HttpExchange request) throws IOException {
        Uploads files = read(request, Uploads.class);
        return Reply.json(Map.of(
                "left",
                files.left().file().columns(),
                "right",
                files.right().file().columns()));
    }

    synchronized Reply join(HttpExchange request) throws IOException {
        Question question = read(request, Question.class);
        DataFile left = question.left().file();
        DataFile right = question.right().file();
        Set<String> notes = new LinkedHashSet<>();
        requireSmall(new FileJoin(left, right, question.request("left"), notes::add));

        FileJoin.Request chosen = question.request(question.how());
        FileJoin join = new FileJoin(left, right, chosen, notes::add);
        int shown = Math.min(ROWS_SHOWN, CELLS_SHOWN / join.columns().size());
        List<List<@Nullable String>> rows = new ArrayList<>();
        JoinReport report = join.run(
                row -> {
                    if (rows.size() < shown) {
                        rows.add(row.stream()
                                .map(cell -> cell == null ? null : Ascii.truncate(cell, LONGEST_CELL, "…"))
                                .toList());
                    }
                },
                miss -> {});
        return Reply.json(new Result(
                join.columns(),
                rows,
                rowsBySide(report),
                Arrays.stream(Join.How.values())
                        .collect(toMap(
                                how -> Ascii.toLowerCase(how.name()),
                                how -> new JoinReport(
                                                how, report.both(), report.leftOnly(), report.rightOnly(), List.of())
                                        .rows())),
                report.repeatedKeys().size(),
                report.repeatedKeys().stream()
                        .sorted(Comparator.comparingLong(RepeatedKey::rows).reversed())
                        .limit(KEYS_SHOWN)
                        .toList(),
                TopologyText.of(left, right, chosen, notes::add),
                notes));
    }

    /** Repeated keys can make billions of rows of small files. A left join finds that out without holding any. */
    private static void requireSmall(FileJoin leftJoin) {
        long most = Math.min(MOST_ROWS, MOST_CELLS / leftJoin.columns().size());
        AtomicLong rows = new AtomicLong();
        leftJoin.run(
                row -> {
                    if (rows.incrementAndGet() > most) {
                        throw pastLimit(String.format(Locale.ROOT, "These keys give over %,d rows", most));
                    }
                },
                miss -> {});
    }

    private static Map<String, Long> rowsBySide(JoinReport report) {
        return Map.of(
                Side.BOTH.toString(), report.both(),
                Side.LEFT_ONLY.toString(), report.how().keepsLeft() ? report.leftOnly() : 0,
                Side.RIGHT_ONLY.toString(), report.how().keepsRight() ? report.rightOnly() : 0);
    }

    private static <T> T read(HttpExchange request, Class<T> type) throws IOException {
        byte[] body = request.getRequestBody().readNBytes(LARGEST_REQUEST + 1);
        if (body.length > LARGEST_REQUEST) {
            throw pastLimit("The upload is too large");
        }
        return Json.read(body, type);
    }

    private static Failure pastLimit(String what) {
        return new Failure(what + "; use 'kmerge merge', which has no such limit.");
    }
}
