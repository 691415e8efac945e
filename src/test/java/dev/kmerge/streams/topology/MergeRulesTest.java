package dev.kmerge.streams.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.streams.gate.Gate;
import dev.kmerge.streams.gate.TableWatermark;
import dev.kmerge.testing.Topologies;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of a merge, one test each, on the real topology. */
class MergeRulesTest {
    private static final String READINGS = "<readings: " + Topologies.READING + ">";

    @RegisterExtension
    final DrivenJob job = new DrivenJob();

    private void stations(String... names) {
        Arrays.stream(names)
                .forEach(name -> job.put("stations", UUID.randomUUID().toString(), "'" + name + "', 'z'"));
    }

    private void readings(String... names) {
        Arrays.stream(names).forEach(name -> job.send("readings", "'" + name + "', 0"));
    }

    @ParameterizedTest
    @CsvSource({"inner, 3", "left, 4", "right, 4", "outer, 5"})
    void eachHowGivesPandasRowCount(String how, int rows) {
        job.merge("on: station, right_only_after: 1s, wait: 1s, how: " + how);
        stations("coast", "hill", "valley", "lake");
        readings("coast", "hill", "valley", "ridge");
        job.advance("4s");
        assertThat(job.rows()).hasSize(rows);
        assertThat(job.misses()).containsExactly("no_match ridge");
    }

    @ParameterizedTest
    @CsvSource({"inner, 16", "left, 16", "right, 17", "outer, 17"})
    void aRepeatedKeyMultipliesRows(String how, int rows) {
        job.merge("on: station, right_only_after: 1s, how: " + how);
        stations("coast", "hill", "valley", "lake", "coast");
        IntStream.range(0, 4).forEach(day -> readings("coast", "hill", "valley"));
        job.advance("4s");
        assertThat(job.rows()).hasSize(rows);
    }

    @ParameterizedTest
    @ValueSource(strings = {"partitioned", "broadcast"})
    void aLaterRecordReplacesMovesOrDeletesItsRow(String placement) {
        job.merge("on: station, how: left, wait: 0s, placement: " + placement);
        job.put("stations", "p1", "'a', 'old'");
        job.put("stations", "p2", "'b', 'moving'");
        job.put("stations", "p3", "'d', 'gone'");
        readings("a", "b", "c", "d");
        job.put("stations", "p1", "'a', 'new'");
        job.put("stations", "p2", "'c', 'moved'");
        job.put("stations", "p3", null);
        readings("a", "b", "c", "d");
        assertThat(job.rows())
                .containsExactly(
                        "a 0 old",
                        "b 0 moving",
                        "c 0 null",
                        "d 0 gone",
                        "a 0 new",
                        "b 0 null",
                        "c 0 moved",
                        "d 0 null");
    }

    @Test
    void withoutARecordKeyARowIsItsJoinKey() {
        job.merge("on: station");
        job.send("stations", "'a', 'old'", "'a', 'new'");
        readings("a");
        assertThat(job.rows()).containsExactly("a 0 new");
    }

    @Test
    void aPrimaryKeyOutranksTheRecordKeyButATombstoneStillFindsItsRow() {
        job.start(
                READINGS,
                "merge: {table: {<stations: id:int station:string>, primary_key: id}, on: station, how: left, wait: 0s}");
        job.put("stations", "first", "1, 'a'");
        job.put("stations", "second", "1, 'b'");
        job.put("stations", "first", null);
        readings("a", "b");
        job.put("stations", "second", null);
        readings("b");
        assertThat(job.rows()).containsExactly("a 0 null", "b 0 1", "b 0 null");
    }

    @ParameterizedTest
    @ValueSource(strings = {"partitioned", "broadcast"})
    void aMissWaitsForItsStationAndKeepsItsOrder(String placement) {
        job.merge("on: station, wait: 10m, placement: " + placement);
        stations("known");
        job.send("readings", "'new', 1", "'new', 2", "'known', 3");
        assertThat(job.rows()).containsExactly("known 3 z");
        stations("new");
        job.send("readings", "'new', 4");
        assertThat(job.rows()).containsExactly("known 3 z", "new 1 z", "new 2 z", "new 4 z");
        assertThat(job.misses()).isEmpty();
    }

    @Test
    void aMissComesOutOnTheWallClock() {
        job.merge("on: station, how: left, indicator: true");
        readings("ridge");
        job.advance("4900ms");
        assertThat(job.rows()).isEmpty();
        job.advance("200ms");
        assertThat(job.rows()).containsExactly("ridge 0 null left_only");
        assertThat(job.misses()).containsExactly("no_match ridge");
    }

    @Test
    void nothingExpiresWhileTheTableLoads() {
        Gate shut = new Gate(CompletableFuture.completedFuture(TableWatermark.LAST), () -> TableWatermark.LAST);
        job.start(
                new DriverHost() {
                    @Override
                    public Gate gate(int partition) {
                        return shut;
                    }
                },
                READINGS,
                Topologies.merge("on: station, wait: 1s"));
        readings("late");
        job.advance("3s");
        stations("late");
        shut.advance((index, end) -> true);
        job.advance("100ms");
        assertThat(job.rows()).containsExactly("late 0 z");
    }

    @Test
    void aRowKeepsItsReadingsKeyTimestampAndHeadersAndAMissNamesItsSource() {
        job.merge("on: station, how: left, wait: 1s");
        stations("coast");
        for (String row : List.of("'coast', 1", "'ridge', 2")) {
            Headers headers = new RecordHeaders().add("trace", new byte[] {7});
            job.raw("readings", new TestRecord<>("k".getBytes(UTF_8), job.encode("readings", row), headers, 1234L));
        }
        job.advance("2s");
        assertThat(job.records()).allSatisfy(record -> {
            assertThat(record.key()).asString(UTF_8).isEqualTo("k");
            assertThat(record.timestamp()).isEqualTo(1234);
            assertThat(record.headers().lastHeader("trace").value()).containsExactly(7);
        });
        assertThat(job.records().get(0).headers().lastHeader("kmerge.source")).isNull();
        assertThat(job.records().get(1).headers().lastHeader("kmerge.source").value())
                .asString(UTF_8)
                .isEqualTo("t.readings/0/1");
        TestRecord<byte[], byte[]> letter = job.letterRecords().get(0);
        assertThat(letter.key()).asString(UTF_8).isEqualTo("ridge");
        assertThat(letter.timestamp()).isGreaterThan(1234);
        assertThat(letter.headers().lastHeader("trace").value()).containsExactly(7);
        assertThat(job.letters().get(0).origin().value()).isEqualTo(job.encode("readings", "'ridge', 2"));
    }

    @Test
    void badBytesOnEitherSideAreDeadLettersAndTheRunGoesOn() {
        job.merge("on: station");
        job.put("stations", "coast", "'coast', 'z'");
        job.raw("stations", new TestRecord<>("coast".getBytes(UTF_8), new byte[] {-1, -1}));
        byte[] good = job.encode("readings", "'coast', 1");
        List<byte[]> poison = Arrays.asList(
                new byte[0],
                Arrays.copyOf(good, good.length - 1),
                Arrays.copyOf(good, good.length + 1),
                new byte[] {2, 2, -1, 0},
                null);
        poison.forEach(value -> job.raw("readings", new TestRecord<>(null, value)));
        readings("coast");
        assertThat(job.rows()).containsExactly("coast 0 z");
        assertThat(job.misses()).hasSize(6).containsOnly("bad_record null");
        assertThat(job.letters().subList(1, 6))
                .extracting(letter -> letter.origin().value())
                .containsExactlyElementsOf(poison);
    }

    @Test
    void nullMatchesNothingNotEvenNull() {
        job.start(
                READINGS,
                "merge: {table: {<stations: station:string? zone:string>}, on: station, how: outer, right_only_after: 0s}");
        job.send("stations", "null, 'x'", "null, 'y'");
        job.send("readings", "null, 1");
        job.advance("1s");
        assertThat(job.rows()).containsExactlyInAnyOrder("null 1 null", "null null x", "null null y");
        assertThat(job.misses()).containsExactly("null_key null");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            int              | 7                | long             | 7          | none
            double           | 7.0              | int              | 7          | none
            double           | -0.0             | float            | 0.0        | none
            string           | 'b'              | {'type':'enum','name':'E','symbols':['a','b']} | 'b' | none
            timestamp-millis | 1500             | timestamp-micros | 1500000    | none
            string           | '007'            | long             | 7          | number
            string           | '7.50'           | {'type':'bytes','logicalType':'decimal','precision':5,'scale':3} | 7.5 | number
            string           | '\\u00a0Coast '  | string           | 'COAST'    | [trim, lower]
            """)
    void keysCompareByValue(String leftType, String left, String rightType, String right, String normalize) {
        job.start(
                "<readings: k:" + leftType + ">",
                "merge: {table: {<stations: k:" + rightType + " n:int>}, on: k, normalize: " + normalize + "}");
        job.send("stations", right + ", 42");
        job.send("readings", left);
        assertThat(job.rows()).singleElement().asString().endsWith(" 42");
    }

    @Test
    void severalAndNestedKeysAreReportedAsAJsonArray() {
        String place =
                "{'type':'record','name':'Place','fields':[{'name':'x','type':'string'},{'name':'code','type':'int'}]}";
        job.start(
                "<readings: country:string at:" + place + "?>",
                "merge: {table: {<stations: c:string id:long>}, left_on: [country, at.code], right_on: [c, id], wait: 0s}");
        job.send("stations", "'1', 11");
        job.send("readings", "'1', {'x':'', 'code':11}", "'11', {'x':'', 'code':1}", "'1', null");
        assertThat(job.rows()).hasSize(1);
        assertThat(job.misses()).containsExactly("no_match [\"11\",1]", "null_key null");
    }

    @Test
    void manyToOneNamesTheRowsInConflictAndGivesNoRow() {
        job.merge("on: station, how: left, validate: 'm:1'");
        job.put("stations", "one", "'coast', 'a'");
        job.put("stations", "two", "'coast', 'b'");
        readings("coast");
        job.put("stations", "one", null);
        readings("coast");
        assertThat(job.rows()).containsExactly("coast 0 b");
        assertThat(job.misses()).containsExactly("duplicate_key coast");
        assertThat(job.letters().get(0).detail()).contains("t.stations/0/0 keyed 'one'", "t.stations/0/1 keyed 'two'");
    }

    @ParameterizedTest
    @CsvSource({"1:1, 1", "one_to_many, 3"})
    void onlyTheFirstReadingOfAKeyPassesOneTo(String validate, int rows) {
        job.merge("on: station, validate: " + validate);
        stations("a", "b", "b");
        readings("a", "a", "b");
        assertThat(job.rows()).hasSize(rows);
        assertThat(job.letters().get(0).detail()).contains("t.readings/0/0");
    }

    @Test
    void aSilentStationGoesOutOnceWithItsOwnKeyAndCanStillMatch() {
        job.merge("on: station, how: right, right_only_after: 3s, indicator: true");
        job.put("stations", "L", "'lake', 'old'");
        job.advance("2s");
        job.put("stations", "L", "'lake', 'new'");
        assertThat(job.rows()).isEmpty();
        job.advance("3s");
        job.put("stations", "L", "'lake', 'newer'");
        job.advance("6s");
        readings("lake");
        assertThat(job.rows()).containsExactly("lake null new right_only", "lake 0 newer both");
        assertThat(job.records().get(0).key()).asString(UTF_8).isEqualTo("L");
    }

    @Test
    void silenceCountsOnlyWhileTheStreamIsCaughtUp() {
        AtomicBoolean isCaughtUp = new AtomicBoolean();
        job.start(
                new DriverHost() {
                    @Override
                    public boolean isCaughtUp() {
                        return isCaughtUp.get();
                    }
                },
                READINGS,
                Topologies.merge("on: station, how: right, right_only_after: 3s"));
        stations("lake");
        job.advance("10s");
        isCaughtUp.set(true);
        job.advance("2s");
        assertThat(job.rows()).isEmpty();
        job.advance("3s");
        assertThat(job.rows()).containsExactly("lake null z");
    }

    @Test
    void eachJoinOfAChainReportsItsOwnMissButNotTheNullThatAnEarlierOneCaused() {
        job.start(
                READINGS,
                Topologies.merge("name: first, on: station, how: left, wait: 1s"),
                "merge: {name: second, table: {<zones: zone:string frost:int>}, on: zone, how: left, wait: 1s}");
        job.send("stations", "'coast', 'low'", "'hill', 'high'");
        job.send("zones", "'low', 2");
        readings("coast", "hill", "ridge");
        job.advance("3s");
        assertThat(job.rows()).containsExactlyInAnyOrder("coast 0 low 2", "hill 0 high null", "ridge 0 null null");
        assertThat(job.letters())
                .extracting(DeadLetter::join, DeadLetter::key)
                .containsExactlyInAnyOrder(tuple("first", "ridge"), tuple("second", "high"));
    }

    @Test
    void anOversizedRowIsTooLargeAndALetterThatCannotFitLosesOnlyItsValue() {
        job.start("<readings: station:string note:string>", Topologies.merge("on: station"));
        job.send("stations", "'big', '" + "z".repeat(DrivenJob.LARGEST / 2) + "'");
        job.send(
                "readings",
                "'big', '" + "n".repeat(DrivenJob.LARGEST / 2) + "'",
                "'big', '" + "n".repeat(DrivenJob.LARGEST) + "'",
                "'big', ''");
        assertThat(job.rows()).hasSize(1);
        assertThat(job.misses()).containsExactly("too_large big", "too_large big");
        assertThat(job.letters())
                .extracting(letter -> letter.origin().value() != null)
                .containsExactly(true, false);
    }
}
