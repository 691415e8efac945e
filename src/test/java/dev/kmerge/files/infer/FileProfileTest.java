package dev.kmerge.files.infer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Types;
import dev.kmerge.codec.json.JsonEncoder;
import dev.kmerge.files.read.DataFile;
import dev.kmerge.files.read.Sheet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileProfileTest {
    private final List<String> notes = new ArrayList<>();

    private Schema schemaOf(String text) {
        return FileProfile.schemaOf(DataFile.ofText("user usage.csv.gz", text), notes::add);
    }

    /** The type of a column with these cells, then its values as JSON. */
    private static String typed(String cells) {
        String text =
                Splitter.on('|').splitToStream(cells).map(cell -> "k;" + cell).collect(joining("\n", "k;v\n", ""));
        Sheet sheet = Sheet.of(DataFile.ofText("f", text), false, note -> {});
        FileProfile profile = new FileProfile(sheet, column -> true, note -> {});
        Schema type = profile.schema(note -> {}).getField("v").schema();
        CellEncoder encoder = new CellEncoder(profile.column(1), type);
        Output json = new Output();
        sheet.scan((line, row) -> {
            Output avro = new Output();
            encoder.write(line, row, avro);
            new JsonEncoder(type, JsonEncoder.Times.ISO).encode(new Input(avro.toArray(), 0), json.writeByte(' '));
        });
        return Types.describe(type) + new String(json.toArray(), UTF_8).replace('"', '\'');
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            1|  -2 |+3|NA|                        => long 1 -2 3 null null
            1|2.5|1e2|−4|.5                       => double 1.0 2.5 100.0 -4.0 0.5
            12,5|1.234,5|7                        => double 12.5 1234.5 7.0
            1,234.5|2,000                         => double 1234.5 2000.0
            1,234,567|2,000                       => long 1234567 2000
            50.136|1.834                          => double 50.136 1.834
            07005|7015                            => string '07005' '7015'
            9007199254740993|1                    => long 9007199254740993 1
            12345678901234567890|1                => string '12345678901234567890' '1'
            9007199254740993|0.5                  => string '9007199254740993' '0.5'
            1d|2f|0x10                            => string '1d' '2f' '0x10'
            TRUE|false                            => boolean true false
            2024-01-31|2024/2/1|31 Jan 2024       => date '2024-01-31' '2024-02-01' '2024-01-31'
            Jan 5, 2024|05-Jan-24|05.01.2024      => date '2024-01-05' '2024-01-05' '2024-01-05'
            20240131|20240201                     => date '2024-01-31' '2024-02-01'
            20240131|20241301                     => long 20240131 20241301
            01/02/2024|31/01/2024                 => date '2024-02-01' '2024-01-31'
            1/2/24|1/31/99                        => date '2024-01-02' '1999-01-31'
            2024-02-30                            => string '2024-02-30'
            20170801063000|2017-08-02             => local-timestamp-millis '2017-08-01T06:30:00' '2017-08-02T00:00:00'
            1/31/2024 12:05 AM|1/31/2024 1:05 PM  => local-timestamp-millis '2024-01-31T00:05:00' '2024-01-31T13:05:00'
            2024-01-15 16:00+0530|20240115T1030Z  => timestamp-millis '2024-01-15T10:30:00Z' '2024-01-15T10:30:00Z'
            1969-12-31T23:59:59.000001Z           => timestamp-micros '1969-12-31T23:59:59.000001Z'
            2024-01-15T10:30Z|2024-01-15T10:30    => string '2024-01-15T10:30Z' '2024-01-15T10:30'
            """)
    void aColumnGetsTheTypeThatLosesNothing(String cells, String expected) {
        assertThat(typed(cells)).isEqualTo(expected);
    }

    @Test
    void whatCouldBeReadTwoWaysIsNotGuessed() {
        assertThatThrownBy(() -> typed("01/01/2024|01/02/2024"))
                .hasMessageContainingAll("line 3", "'01/02/2024'", "--date-format");
        assertThatThrownBy(() -> typed("1|1,234")).hasMessageContainingAll("line 3", "'1,234'", "--decimal");
        assertThatThrownBy(() -> schemaOf("a;b\n12,5;1.234\n")).hasMessageContainingAll("'1.234'", "--decimal");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            %d/%m/%Y          | 1/02/2024            | 2024-02-01T00:00:00Z
            %m/%d/%Y          | 01/02/2024 10:30     | 2024-01-02T10:30:00Z
            dd/MM/yyyy        | 01/02/2024           | 2024-02-01T00:00:00Z
            %Y%m%d%H          | 2024013106           | 2024-01-31T06:00:00Z
            %d%m%y            | 010270               | 1970-02-01T00:00:00Z
            %d/%b/%Y:%H:%M %z | 01/Feb/2024:10:00 +0130 | 2024-02-01T08:30:00Z
            """)
    void aNamedFormatSettlesIt(String format, String text, Instant expected) {
        assertThat(new Dates(format).read(text, true).instant()).isEqualTo(expected);
    }

    @Test
    void namesAreSpelledAsAvroAllowsAndStayDistinct() {
        Schema schema = schemaOf("a b,a_b,2020,é,ü\n1,2,3,4,5\n");
        assertThat(schema.getName()).isEqualTo("UserUsage");
        assertThat(schema.getFields())
                .extracting(Schema.Field::name)
                .containsExactly("a_b_2", "a_b", "_2020", "_", "__2");
    }

    @Test
    void aStrayCellAmongNumbersIsPointedOutHoweverLate() {
        Schema schema = schemaOf("temp\n" + "1\n".repeat(5000) + "#DIV/0!\n");
        assertThat(schema.getField("temp").schema().getType()).isEqualTo(Schema.Type.STRING);
        assertThat(notes).singleElement().asString().contains("line 5002", "#DIV/0!", "--na-values");
    }

    @Test
    void aLastRowOfTotalsIsPointedOut() {
        schemaOf("k,n\nTotal,1\na,2\n");
        assertThat(notes).isEmpty();
        schemaOf("k,n\na,1\nb,2\nTotal,3\n");
        assertThat(notes).singleElement().asString().contains("line 4", "totals");
    }

    @Test
    void jsonKeepsItsOwnTypes() {
        Schema schema = schemaOf("""
                {"id": "7", "code": "NA", "day": "2024-01-31", "at": {"x": 1, "tags": ["a"]}, "odd": [1, "a"]}
                {"id": "8", "code": "FR", "day": "2024-02-01", "at": {"x": 1.5}, "n": 2}
                """);
        assertThat(schema.getFields())
                .extracting(field ->
                        Types.describe(field.schema()) + (field.schema().isNullable() ? "?" : ""))
                .containsExactly("string", "string", "date", "record", "string?", "long?");
        assertThat(schema.getField("at").schema().getFields())
                .extracting(field -> field.schema().toString())
                .containsExactly("\"double\"", "[\"null\",{\"type\":\"array\",\"items\":\"string\"}]");
    }
}
