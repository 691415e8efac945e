package dev.kmerge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.testing.Topologies;
import java.nio.file.Path;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckCommandTest {
    @TempDir
    Path folder;

    private Path file(String... joins) {
        return Topologies.write(
                folder, "t", "<readings: station:string temp:int at:timestamp-millis zone_y:int>", joins);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            on: staton                             | 't.readings' has no column 'staton'. Did you mean 'station'?
            on: station, hwo: left                 | has no key 'hwo'. Did you mean 'how'?
            on: station, how: lft                  | 'how' cannot be 'lft'. Did you mean 'left'?
            on: station, on: zone                  | 'on' is given twice
            on: station, wait: 5                   | 'wait' takes a duration such as 250ms
            how: left                              | a merge needs 'on'
            left_on: station                       | must name as many columns
            left_on: temp, right_on: zone          | add `normalize: number`
            left_on: at, right_on: zone            | would never be equal.
            on: station.x                          | 'station' is string, not a record
            on: station, columns: [zones]          | Did you mean 'zone'?
            on: station, rename: {zone: temp}, suffixes: ['', ''] | two output columns would be called 'temp'
            on: station, indicator: temp           | give 'indicator' another name
            on: station, rename: {zone: a-b}       | cannot be called 'a-b'
            on: station, how: outer, placement: broadcast | 'broadcast' is for inner and left joins
            where: left.tmp > 1                    | Did you mean 'temp'?
            where: left.temp + 1                   | must be true or false
            where: left.temp > right.zone          | no matching overload for '>'
            where: temp > 1                        | columns are written left.name and right.name
            where: left.temp >                     | in 'where', at character
            """)
    void aMistakeIsNamedWithItsLine(String keys, String said) {
        Path file = file(Topologies.merge(keys));
        assertThat(Outcome.of("check", file).failure(2))
                .startsWith(file + ":4: ")
                .contains(said);
    }

    @Test
    void allMistakesComeAtOnce() {
        Path file = file(
                Topologies.merge("on: staton, how: right, validate: many"),
                "merge_asof: {table: {<c: at:date>}, on: at, tolerance: 5, direction: back}");
        assertThat(Outcome.of("check", file).failure(2).lines())
                .hasSize(6)
                .anyMatch(line -> line.contains(":5: 'tolerance' needs a unit"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ""                               | the file is empty
            "name: [a"                       | not valid YAML
            "- a"                            | must be a mapping
            "name: a b"                      | Kafka cannot use 'a b'
            "stream: {topic: a, schema: no}" | no: there is no such file
            "stream: {topic: a, schema: bad.yaml}" | is not an Avro schema
            "stream: {topic: a, start: noon}" | 'start' is earliest, latest or an instant
            "{stream: {topic: a}, output: {topic: a}}" | 'a' is already the stream
            "joins: [merge]"                 | each entry of 'joins' is one 'merge'
            """)
    void aBrokenFileGetsSentences(String text, String said) {
        assertThat(Outcome.of("check", Topologies.save(folder.resolve("bad.yaml"), text))
                        .failure(2))
                .contains("bad.yaml:1: ", said);
    }

    @Test
    void theOutputHasPandasColumnsInPandasOrder() {
        Path file = Topologies.write(
                folder,
                "t",
                "<l: a:int k:string name:string>",
                "merge: {table: {<r: name:string unused:int k:string b:int?>}, on: k, how: left, columns: [b, name], rename: {b: c}, indicator: source}");
        Schema output = new Schema.Parser()
                .parse(String.join(
                        "\n", Outcome.of("check", file, "--print-schema").lines()));
        assertThat(output.getFields())
                .extracting(field -> field.name() + (field.schema().isNullable() ? "?" : ""))
                .containsExactly("a", "k", "name_x", "c?", "name_y?", "source");
        assertThat(output.getField("source").schema().getEnumSymbols())
                .containsExactlyInAnyOrder("both", "left_only", "right_only");
    }

    @ParameterizedTest
    @Timeout(20)
    @ValueSource(strings = {"&o {topic: o, <<: *o}", "&o {topic: o, <<: [{<<: *o}]}", "&o [*o]"})
    void aValueThatContainsItselfIsRefused(String output, @TempDir Path own) {
        Path file = Topologies.save(own.resolve("t.yaml"), "name: x\noutput: " + output + "\n");
        assertThat(Outcome.of("check", file).failure(2)).contains("t.yaml:2", "'*o' stands inside");
    }
}
