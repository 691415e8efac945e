package dev.kmerge.files.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Joiner;
import dev.kmerge.problem.Failure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SheetTest {
    private static final List<String> TABLE = List.of("station|temp|zone", "coast|21|low, wet", "hill|19|high");

    @TempDir
    Path folder;

    private static List<String> read(DataFile file) {
        Sheet sheet = Sheet.of(file, true, note -> {});
        List<String> rows = new ArrayList<>(List.of(String.join("|", sheet.columns())));
        sheet.scan((line, cells) -> rows.add(Joiner.on('|').useForNull("~").join(cells)));
        return rows;
    }

    private static List<String> read(String text) {
        return read(DataFile.ofText("f", text));
    }

    private List<String> read(byte[] bytes, Charset encoding) throws IOException {
        Path path = Files.write(folder.resolve("f"), bytes);
        try (DataFile file = DataFile.open(path, new Dialect(null, encoding, null, null, null))) {
            return read(file);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "station,temp,zone\ncoast,21,\"low, wet\"\nhill,19,high\n",
                "station;temp;zone\r\ncoast;21;low, wet\r\nhill;19;high",
                "station\ttemp\tzone\rcoast\t21\tlow, wet\rhill\t19\thigh\r",
                "\ufeffstation|temp|zone\ncoast|21|low, wet\nhill|19|high\n",
                "station, temp, zone\ncoast, 21, \"low, wet\"\nhill, 19, high\n",
                "station ,temp ,zone \n\ncoast,21,\"low, wet\"\n   \n,,\nhill,19,high\n,,\n\n",
                "station;temp;zone;\ncoast;21;low, wet;\nhill;19;high;\n",
                "station;temp;zone\ncoast;21;low, wet;\nhill;19;high;\n",
                "sep=;\nstation;temp;zone\ncoast;21;low, wet\nhill;19;high\n",
                "Stations, by zone\nstation;temp;zone\ncoast;21;low, wet\nhill;19;high\n",
                "Stations,,\n,,\nstation,temp,zone\ncoast,21,\"low, wet\"\nhill,19,high\n",
                "The \"big\" list\nBy,Ann\nRows,2\n\nstation,temp,zone\ncoast,21,\"low, wet\"\nhill,19,high\n",
                "{\"station\":\"coast\",\"temp\":21,\"zone\":\"low, wet\"}\n\n{\"zone\":\"high\",\"temp\":19,\"station\":\"hill\"}",
                "[{\"station\":\"coast\",\"temp\":21,\"zone\":\"low, wet\"},\n{\"station\":\"hill\",\"temp\":19,\"zone\":\"high\"}]"
            })
    void everyUsualLayoutGivesTheSameRows(String text) {
        assertThat(read(text)).isEqualTo(TABLE);
    }

    @Test
    void emptyAndRepeatedNamesAreThoseOfPandas() {
        assertThat(read(",a,a\n0,x,y\n")).containsExactly("Unnamed: 0|a|a.1", "0|x|y");
        assertThat(read("a,,c\nx,y,z\n")).containsExactly("a|Unnamed: 1|c", "x|y|z");
    }

    @Test
    void oneColumnKeepsItsSemicolonsAndItsMissingValues() {
        assertThat(read("name\na;b\n\"\"\n\nc\n")).containsExactly("name", "a;b", "~", "c");
    }

    @Test
    void nestedJsonBecomesDottedColumns() {
        assertThat(read("{\"a\":{\"b\":1.50},\"c\":[1]}\n{\"d\":null}"))
                .containsExactly("a.b|c|d", "1.50|[1]|~", "~|~|~");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a,b\n1,2\n1,2,3\n4,5\n",
                "a,b\n1,2\n1\n4,5\n",
                "a,b,c\n1,2,3\n1,5,x,\n4,5,6\n",
                "a,b\n\n1,2,3\n4,5,6\n",
                "a,b\n1,2\n\"1,2\n4,5\n",
                "a,b\n1,2\n\"1\"x,2\n4,5\n"
            })
    void aBrokenRowIsNamedByItsLine(String text) {
        assertThatThrownBy(() -> read(text)).isInstanceOf(Failure.class).hasMessageContainingAll("f, line 3:", "--sep");
    }

    @Test
    void aBrokenJsonRowIsNamedByItsLine() {
        assertThatThrownBy(() -> read("{\"a\":1}\n{\"a\":1\n{\"a\":2}"))
                .hasMessageContaining("line 2: the row is not valid JSON");
        assertThatThrownBy(() -> read("{\"a\":1}\n5")).hasMessageContaining("line 2: each row must be");
        assertThatThrownBy(() -> read("{\"a\":" + "[".repeat(100_000))).hasMessageContaining("nested more than 64");
    }

    @Test
    void aWrongEncodingIsNamedByItsLineHoweverLate() throws IOException {
        byte[] bytes = ("a,b\n" + "x,y\n".repeat(100_000) + "é,z\n").getBytes(StandardCharsets.ISO_8859_1);
        assertThatThrownBy(() -> read(bytes, UTF_8)).hasMessageContainingAll("line 100002:", "--encoding");
        assertThat(read(bytes, StandardCharsets.ISO_8859_1)).endsWith("é|z");
    }

    @Test
    void utf16NeedsItsMarkOrItsName() throws IOException {
        assertThat(read("a,b\né,z".getBytes(StandardCharsets.UTF_16), UTF_8)).containsExactly("a|b", "é|z");
        assertThatThrownBy(() -> read("a,b\n".getBytes(StandardCharsets.UTF_16LE), UTF_8))
                .hasMessageContaining("--encoding");
    }

    @Test
    void gzipIsKnownByItsBytesAndMustBeWhole() throws IOException {
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(zipped)) {
            out.write("a,b\n1,2\n".getBytes(UTF_8));
        }
        assertThat(read(zipped.toByteArray(), UTF_8)).containsExactly("a|b", "1|2");
        assertThatThrownBy(() -> read(Arrays.copyOf(zipped.toByteArray(), zipped.size() - 4), UTF_8))
                .hasMessageContaining("cut short");
    }
}
