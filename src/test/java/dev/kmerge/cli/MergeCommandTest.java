package dev.kmerge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import dev.kmerge.spec.Join;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergeCommandTest {
    private static final String READINGS = "station,temp\ncoast,21\nhill,19\nvalley,26\nridge,12\n";
    private static final String STATIONS = "station,zone\ncoast,lowland\nhill,upland\nvalley,lowland\nlake,upland\n";
    private static final String TWELVE =
            "station,temp\n" + "coast,21\nhill,19\nvalley,26\n".repeat(3) + "coast,22\nhill,20\nvalley,NA\n";
    private static final String COAST_TWICE = STATIONS + "coast,lowland\n";

    @TempDir
    Path folder;

    private Outcome run(String verb, String left, String right, String... options) throws IOException {
        Stream<Object> files = Stream.of(
                verb,
                Files.writeString(folder.resolve("l.csv"), left),
                Files.writeString(folder.resolve("r.csv"), right));
        return Outcome.of(Stream.concat(files, Stream.of(options)).toArray());
    }

    private Outcome merge(String left, String right, String... options) throws IOException {
        return run("merge", left, right, options);
    }

    @ParameterizedTest
    @CsvSource({"inner, 3, 16", "left, 4, 16", "right, 4, 17", "outer, 5, 17"})
    void rowCountsAreThoseOfPandas(String how, int rows, int rowsWithCoastTwice) throws IOException {
        assertThat(merge(READINGS, STATIONS, "--on=station", "--how", how).lines())
                .hasSize(1 + rows);
        assertThat(merge(TWELVE, COAST_TWICE, "--on=station", "--how", how).lines())
                .hasSize(1 + rowsWithCoastTwice);
    }

    @Test
    void aConditionMayStandInForKeys() throws IOException {
        assertThat(merge(
                                "a\n3\n1\n4\n1\n5\n9\n4\n",
                                "a\n4\n4\n1\n7\n",
                                "--where=left.a == right.a",
                                "--how=left",
                                "--suffixes=,_r")
                        .lines())
                .containsExactly("a,a_r", "3,", "1,1", "4,4", "4,4", "1,1", "5,", "9,", "4,4", "4,4");
    }

    @Test
    void theMetricsCountsWhatIsLeftOutAndNamesRepeatedKeys() throws IOException {
        assertThat(merge(READINGS, COAST_TWICE, "--on=station").err())
                .contains("4 rows: both 4, left_only 1 (left out), right_only 1 (left out).", "'coast' on lines 2, 6");
    }

    @Test
    void namesAndCellsStayAsTyped() throws IOException {
        assertThat(merge(
                                "Nº poste;T (°C)\n07005;12,50\n010;NA\n",
                                "Nº poste,T (°C),x y\n7005.0,1e1, a\n9,,\n",
                                "--on=Nº poste",
                                "--how=outer",
                                "--indicator",
                                "--rename=x y=z z")
                        .lines())
                .containsExactly(
                        "Nº poste,T (°C)_x,T (°C)_y,z z,_merge",
                        "9,,,,right_only",
                        "010,NA,,,left_only",
                        "07005,\"12,50\",1e1, a,both");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            12345678901234567891 | 12345678901234567892      | 0
            12345678901234567891 | 012345678901234567891.0   | 1
            9007199254740993     | 9007199254740992.0        | 0
            20240131             | 31 Jan 2024               | 1
            2024-01-31           | 2024-01-31 00:00          | 1
            2024-01-31T10:00Z    | 2024-01-31 11:00:00+01:00 | 1
            TRUE                 | true                      | 1
            7                    | 7A                        | 0
            NA                   | NA                        | 0
            """)
    void keysCompareByValue(String left, String right, int rows) throws IOException {
        assertThat(merge("k,a\n" + left + ",x", "k,b\n" + right + ",y", "--on=k")
                        .lines())
                .hasSize(1 + rows);
    }

    @Test
    void keysThatFallBackToTextArePointedOut() throws IOException {
        assertThat(merge("k\n07\n?\n", "k\n7\n", "--on=k").err()).contains("line 3: 'k' is read as text");
        assertThat(merge("k\n45306\n", "k\n2024-01-15\n", "--on=k").err()).contains("compared as text");
    }

    @Test
    void namingTheMissingValuesKeepsNamibia() throws IOException {
        assertThat(merge("k,a\nNA,1\nFR,NA\n", "k\nNA\nFR\n", "--on=k", "--na-values=", "--agg=a=sum,k=count")
                        .lines())
                .containsExactly("a,k", "1,2");
    }

    @Test
    void normalizeAppliesToBothKeys() throws IOException {
        assertThat(merge("k\nCoast \n", "id\ncoast\n", "--left-on=k", "--right-on=id", "--normalize=trim,lower")
                        .lines())
                .containsExactly("k,id", "Coast ,coast");
    }

    @Test
    void anAmbiguousDateMattersOnlyWhereItIsCompared() throws IOException {
        String left = "k,day\n1,01/02/2024\n";
        String right = "k,day\n1,2024-02-01\n";
        assertThat(merge(left, right, "--on=k").lines()).hasSize(2);
        assertThat(merge(left, right, "--on=day").failure(1)).contains("line 2", "--date-format");
        assertThat(merge(left, right, "--on=day", "--date-format=%d/%m/%Y").lines())
                .hasSize(2);
    }

    @Test
    void aBrokenValidationNamesKeysAndLinesBeforeAnyRow() throws IOException {
        assertThat(merge(TWELVE, COAST_TWICE, "--on=station", "--validate=m:1").failure(1))
                .contains("not many_to_one", "r.csv", "'coast' on lines 2, 6");
        assertThat(merge(TWELVE, STATIONS, "--on=station", "--validate=1:m").failure(1))
                .contains("l.csv", "'hill' on lines 3, 6, 9, 12");
        assertThat(merge(READINGS, STATIONS + "lake,x\n", "--on=station", "--validate=1:1")
                        .failure(1))
                .contains("'lake'");
        assertThat(merge(READINGS, COAST_TWICE, "--on=station", "--validate=1:1", "--drop-duplicates")
                        .lines())
                .hasSize(4);
    }

    @Test
    void onlyRowsThatPassTheConditionBreakValidation() throws IOException {
        String bands = "k,low\na,0\na,20\n";
        String[] options = {"--on=k", "--where=left.t >= right.low", "--validate=m:1"};
        assertThat(merge("k,t\na,5\n", bands, options).lines()).containsExactly("k,t,low", "a,5,0");
        assertThat(merge("k,t\na,25\n", bands, options).failure(1)).contains("'a' on lines 2, 3");
    }

    @Test
    void groupsAreSortedAndSkipMissingCells() throws IOException {
        assertThat(merge(
                                TWELVE,
                                STATIONS,
                                "--on=station",
                                "--group-by=zone",
                                "--agg=temp=count,temp=sum,temp=min,temp=max,station=max")
                        .lines())
                .containsExactly(
                        "zone,temp_count,temp_sum,temp_min,temp_max,station",
                        "lowland,7,163,21,26,valley",
                        "upland,4,77,19,20,hill");
        Outcome means = merge(READINGS, STATIONS, "--on=station", "--how=outer", "--group-by=zone", "--agg=temp=mean");
        assertThat(means.lines()).containsExactly("zone,temp", "lowland,23.5", "upland,19.0");
        assertThat(means.err()).contains("Rows in no group, since a --group-by cell is missing: 1.");
        assertThat(merge(READINGS, STATIONS, "--on=station", "--how=left", "--indicator", "--group-by=_merge")
                        .lines())
                .containsExactly("_merge,size", "left_only,1", "both,3");
        assertThat(merge(READINGS, STATIONS, "--on=station", "--agg=zone=sum").failure(1))
                .contains("line 2", "needs numbers");
    }

    @Test
    void missesGoToTheirFileAndNeverOverAnInput() throws IOException {
        Path misses = folder.resolve("misses.csv");
        merge(READINGS + ",7\n", STATIONS, "--on=station", "--unmatched=" + misses)
                .lines();
        assertThat(misses).hasContent("station,temp,_line,_reason\nridge,12,5,no_match\n,7,6,null_key\n");
        assertThat(merge(READINGS, STATIONS, "--on=station", "--unmatched=" + folder.resolve("./l.csv"))
                        .failure(2))
                .contains("overwrite");
        assertThat(folder.resolve("l.csv")).hasContent(READINGS);
    }

    @Test
    void mistakesAreToldBeforeAnyRow() throws IOException {
        assertThat(merge(READINGS, STATIONS, "--on=staton").failure(2)).contains("Did you mean 'station'?");
        assertThat(merge(READINGS, STATIONS, "--where=left.tmp > 1").failure(2)).contains("Did you mean 'temp'?");
        assertThat(merge(READINGS, STATIONS, "--on=station", "--how=lft").failure(2))
                .contains("Did you mean 'left'?");
        assertThat(merge(READINGS, READINGS, "--on=station", "--suffixes=,").failure(2))
                .contains("'temp'");
        assertThat(merge(READINGS + "x\n", STATIONS, "--on=station").failure(1)).contains("line 6");
    }

    @Test
    void indicatorMayComeBeforeTheFiles() throws IOException {
        Path file = Files.writeString(folder.resolve("f.csv"), "k\n1\n");
        assertThat(Outcome.of("merge", "--indicator", file, file, "--on=k").lines())
                .containsExactly("k,_merge", "1,both");
        assertThat(Outcome.of("merge", "--indicator=from", file, file, "--on=k").lines())
                .containsExactly("k,from", "1,both");
        assertThat(Outcome.of("merge", file, file, "--indicator", "from", "--on=k")
                        .lines())
                .containsExactly("k,from", "1,both");
    }

    @Test
    void asOfSortsByTimeAndTakesAnySpellingOfIt() throws IOException {
        String readings = "at,k\n2024-02-01 03:00,a\nNA,a\n2024-01-31 12:00,a\n2024-02-03 00:00,a\n";
        String versions = "at,k,v\n20240201,a,2\n20240131,a,1\n";
        assertThat(run("merge-asof", readings, versions, "--on=at", "--by=k", "--tolerance=1d")
                        .lines())
                .containsExactly(
                        "at,k,v", "2024-01-31 12:00,a,1", "2024-02-01 03:00,a,2", "2024-02-03 00:00,a,", "NA,a,");
        assertThat(run("merge-asof", readings + "soon,a\n", versions, "--on=at").failure(1))
                .contains("line 6", "'soon'");
    }

    @Test
    void thePrintedTopologyIsTheSameJoin() throws IOException {
        Outcome printed = merge(
                "the id,a\n007,1\n",
                "id,b c,d\n7,x,y\n",
                "--left-on=the id",
                "--right-on=id",
                "--how=outer",
                "--validate=1:1",
                "--columns=b c",
                "--where=right.b_c != \"#: \"",
                "--indicator",
                "--suffixes=,_r",
                "--print-topology");
        for (String side : List.of("l", "r")) {
            Files.writeString(
                    folder.resolve(side + ".avsc"),
                    Outcome.of("schema", folder.resolve(side + ".csv")).out());
        }
        Plan plan = Plan.read(Files.write(folder.resolve("job.yaml"), printed.lines()), new Formats(Map.of()));
        assertThat(plan.output().schema().getFields())
                .extracting(Schema.Field::name)
                .containsExactly("the_id", "a", "id", "b_c", "_merge");
        assertThat(plan.job().joins().get(0))
                .extracting(Join::how, Join::validate, Join::where, Join::normalize, Join::leftSuffix)
                .containsExactly(
                        Join.How.OUTER,
                        Join.Validate.ONE_TO_ONE,
                        "right.b_c != \"#: \"",
                        Set.of(Join.Normalize.NUMBER),
                        "");
    }
}
