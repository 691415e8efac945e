package dev.kmerge.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.codec.Formats;
import dev.kmerge.join.table.RowId;
import dev.kmerge.testing.Topologies;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/**
 * Keys, their hashes and the ids of schemas are stored, so no new Java or library may change them. The sample is what
 * format 1 gave on Java 17, and must never be written again.
 */
class StoredKeysTest {
    @ParameterizedTest
    @CsvFileSource(resources = "/format-1-keys.tsv", delimiter = '\t', quoteCharacter = '`', encoding = "UTF-8")
    void aKeyHasTheBytesThatFormat1Stored(
            String columns, String options, String values, String stored, @TempDir Path folder) {
        assertThat(stored(columns, options, values, folder)).isEqualTo(stored);
    }

    /** The id of a row with this key, the key's hash and the id of the row's schema. */
    static String stored(String columns, String options, String values, Path folder) {
        Path file = Topologies.write(
                folder,
                "keys",
                "<left: " + columns + ">",
                "merge: {table: {<right: " + columns + ">}, " + options + "}");
        Plan plan = Plan.read(file, new Formats(Map.of()));
        byte[] row = Topologies.encode(plan.stream().schema(), values);
        byte[] key = plan.joins().get(0).leftKey().read(plan.stream().check(row, 0));
        return HexFormat.of().formatHex(RowId.of(key, OptionalLong.of(7), "k1".getBytes(UTF_8))) + " " + RowId.hash(key)
                + " " + plan.stream().id();
    }
}
