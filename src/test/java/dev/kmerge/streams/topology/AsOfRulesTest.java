package dev.kmerge.streams.topology;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.stream.IntStream;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules of an as-of join, one test each, on the real topology. */
class AsOfRulesTest {
    @RegisterExtension
    final DrivenJob job = new DrivenJob();

    private void start(String keys) {
        job.start(
                "<trades: k:string t:long?>",
                "merge_asof: {table: {<quotes: k:string t:long bid:int>}, on: t, by: k, " + keys + "}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            direction: backward                            | null 1 1 1 2
            direction: forward                             | 1 1 2 2 null
            direction: nearest                             | 1 1 1 2 2
            allow_exact_matches: false                     | null null 1 1 2
            direction: nearest, allow_exact_matches: false | 1 2 1 2 2
            tolerance: 5                                   | null 1 1 null 2
            where: right.bid > 1                           | null null null null 2
            """)
    void aReadingTakesPandasVersion(String keys, String bids) {
        start("wait: 0s, " + keys);
        job.send("quotes", "'a', 20, 2", "'b', 12, 9", "'a', 10, 1");
        job.send("trades", "'a', 5", "'a', 10", "'a', 15", "'a', 16", "'a', 25");
        assertThat(job.rows().stream()
                        .map(row -> row.substring(row.lastIndexOf(' ') + 1))
                        .collect(joining(" ")))
                .isEqualTo(bids);
    }

    @ParameterizedTest
    @CsvSource({"backward, a 10 3", "forward, a 10 1", "nearest, a 10 3"})
    void tiesGoByTheOrderWritten(String direction, String row) {
        start("wait: 0s, direction: " + direction);
        job.put("quotes", "z", "'a', 10, 1");
        job.put("quotes", "x", "'a', 10, 2");
        job.put("quotes", "y", "'a', 10, 3");
        job.send("trades", "'a', 10");
        assertThat(job.rows()).containsExactly(row);
    }

    @Test
    void aTombstoneDeletesEveryVersion() {
        start("wait: 0s");
        job.put("quotes", "a", "'a', 1, 1");
        job.put("quotes", "a", "'a', 2, 2");
        job.send("trades", "'a', 1");
        job.put("quotes", "a", null);
        job.send("trades", "'a', 1", "'a', 3", "'a', null");
        assertThat(job.rows()).containsExactly("a 1 1", "a 1 null", "a 3 null", "a null null");
        assertThat(job.misses()).containsExactly("no_match a", "no_match a", "null_key null");
    }

    @Test
    void aLiveReadingWaitsForABetterVersionAndAnOldOneDoesNot() {
        start("wait: 5s");
        job.send("quotes", "'a', 1, 1", "'b', 1, 1");
        job.send("trades", "'a', 10");
        job.raw("trades", new TestRecord<>(null, job.encode("trades", "'b', 10"), Instant.ofEpochSecond(1)));
        job.advance("3s");
        job.send("quotes", "'a', 9, 9");
        assertThat(job.rows()).containsExactly("b 10 1");
        job.advance("3s");
        assertThat(job.rows()).containsExactly("b 10 1", "a 10 9");
    }

    @Test
    void historyDropsOldVersionsAndAReadingThatNeedsOneIsTooLate() {
        start("wait: 0s, history: 25");
        IntStream.rangeClosed(1, 10).forEach(i -> job.send("quotes", "'a', " + 10 * i + ", " + i));
        job.advance("7s");
        assertThat(job.indexSize()).isEqualTo(6);
        job.send("trades", "'a', 5", "'a', 35", "'a', 69", "'a', 70");
        assertThat(job.rows()).containsExactly("a 5 null", "a 35 null", "a 69 null", "a 70 7");
        assertThat(job.misses()).containsExactly("no_match a", "too_late a", "too_late a");
    }

    @Test
    void timesCompareAcrossUnitsWithADurationAsTolerance() {
        job.start(
                "<trades: t:timestamp-micros>",
                "merge_asof: {table: {<quotes: at:timestamp-millis>}, left_on: t, right_on: at, tolerance: 2s, wait: 0s}");
        job.send("quotes", "1000");
        job.send("trades", "999999", "3000000", "3000001");
        assertThat(job.rows()).extracting(row -> row.endsWith("null")).containsExactly(true, false, true);
    }
}
