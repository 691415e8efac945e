package dev.kmerge.streams.topology;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code where} does, on the real topology. */
class ConditionRulesTest {
    @RegisterExtension
    final DrivenJob job = new DrivenJob();

    @Test
    void anEqualityIsALookUpKeyAndBothColumnsStay() {
        job.start("<l: a:int>", "merge: {table: {<r: a:int>}, where: left.a == right.a, how: left, wait: 0s}");
        job.send("r", "4", "4", "1", "7");
        job.send("l", "3", "1", "4", "1", "5", "9", "4");
        assertThat(job.rows()).containsExactly("3 null", "1 1", "4 4", "4 4", "1 1", "5 null", "9 null", "4 4", "4 4");
        assertThat(job.misses()).containsExactly("no_match 3", "no_match 5", "no_match 9");
        assertThat(job.plan().joins().get(0).condition()).isNull();
    }

    @Test
    void anEqualityOfExpressionsIsALookUpKeyToo() {
        job.start(
                "<l: name:string n:int>",
                "merge: {table: {<r: id:string m:int>}, where: 'right.id == left.name.lowerAscii() && left.n + 1 == right.m', wait: 0s}");
        job.send("r", "'coast', 2");
        job.send("l", "'Coast', 1", "'Coast', 2");
        assertThat(job.rows()).containsExactly("Coast 1 coast 2");
        assertThat(job.misses()).containsExactly("no_match [\"coast\",3]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            left.a != right.b                                  ; 1 2
            !(left.a > right.b)                                ; 1 2
            left.a == right.b || left.a < 0                    ; ""
            left.a < right.b || right.b == null                ; 1 2, 1 null, null null
            left.a != null && right.b != null                  ; 1 2
            left.a / (right.b - 2) > 0                         ; ""
            left.a < 1.5 && [2, 3].exists(n, n == right.b)     ; 1 2
            """)
    void aNullOrAnErrorIsFalse(String condition, String rows) {
        job.start("<l: a:int?>", "merge: {table: {<r: b:int?>}, wait: 0s, where: '" + condition + "'}");
        job.send("r", "2", "null");
        job.send("l", "1", "null");
        assertThat(String.join(", ", job.rows())).isEqualTo(rows);
    }

    @Test
    void aConditionSeesTimesListsMapsAndNestedFields() {
        String place = "{'type':'record','name':'Place','fields':[{'name':'x','type':'float'}]}";
        job.start(
                "<l: at:timestamp-millis tags:{'type':'array','items':'string'} notes:{'type':'map','values':'int'} place:"
                        + place + ">",
                "merge: {table: {<r: tag:string until:date>}, wait: 0s, where: \"right.tag in left.tags && left.at < right.until + duration('1h') && left.notes.k == 1 && left.place.x > 1\"}");
        job.send("r", "'a', 1", "'b', 0", "'c', 1");
        job.send("l", "3600000, ['a', 'b'], {'k': 1}, {'x': 1.5}");
        assertThat(job.rows()).singleElement().asString().contains(" a ");
    }

    @Test
    void onlyRowsThatPassCountForValidation() {
        job.start(
                "<l: k:string t:int>",
                "merge: {table: {<r: k:string low:int>}, on: k, where: left.t >= right.low, validate: many_to_one}");
        job.put("r", "1", "'a', 0");
        job.put("r", "2", "'a', 20");
        job.send("l", "'a', 5", "'a', 25");
        assertThat(job.rows()).containsExactly("a 5 0");
        assertThat(job.misses()).containsExactly("duplicate_key a");
    }

    @Test
    void aReadingThatPassesWaitsBehindAnEarlierOneOfItsKeyAndNoLonger() {
        job.start(
                "<l: k:string t:int>",
                "merge: {table: {<r: k:string low:int>}, on: k, where: left.t >= right.low, how: left}");
        job.send("r", "'a', 10");
        job.send("l", "'a', 5");
        job.advance("4s");
        job.send("l", "'a', 15");
        assertThat(job.rows()).isEmpty();
        job.advance("1200ms");
        assertThat(job.rows()).containsExactly("a 5 null", "a 15 10");
    }

    @Test
    void withoutAKeyAMissHoldsUpNothing() {
        job.start("<l: t:int>", "merge: {table: {<r: low:int>}, where: left.t >= right.low}");
        job.send("r", "10");
        job.send("l", "1", "5", "15");
        assertThat(job.rows()).containsExactly("15 10");
        job.send("r", "3");
        job.advance("100ms");
        assertThat(job.rows()).containsExactly("15 10", "5 3");
    }
}
