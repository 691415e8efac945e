package dev.kmerge.cli;

import com.google.common.base.Splitter;
import dev.kmerge.files.merge.FileJoin;
import dev.kmerge.files.merge.Grouping;
import dev.kmerge.files.merge.JoinReport;
import dev.kmerge.files.merge.TopologyText;
import dev.kmerge.files.read.DataFile;
import dev.kmerge.files.transfer.CsvPrinter;
import dev.kmerge.problem.Failure;
import dev.kmerge.problem.Misuse;
import dev.kmerge.spec.JoinReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** What {@code merge} and {@code merge-asof} share. An option named after a topology key is passed on as that key. */
@SuppressWarnings("UnusedVariable") // those options are read through picocli's model
abstract class FileJoinCommand implements Runnable {
    private final String verb;

    @Spec
    private CommandSpec spec;

    @Parameters(index = "0", paramLabel = "LEFT", description = "CSV or JSON Lines, gzipped or not; - is stdin.")
    private Path left;

    @Parameters(index = "1", paramLabel = "RIGHT", description = "The table, which is held in memory.")
    private Path right;

    @Option(
            names = "--left-on",
            paramLabel = "COL",
            split = ",",
            order = 2,
            description = "In place of --on, for LEFT.")
    private @Nullable List<String> leftOn;

    @Option(
            names = "--right-on",
            paramLabel = "COL",
            split = ",",
            order = 3,
            description = "In place of --on, for RIGHT.")
    private @Nullable List<String> rightOn;

    @Option(
            names = "--where",
            paramLabel = "CEL",
            order = 20,
            description = "A condition, such as 'left.temp < right.high'.")
    private @Nullable String where;

    @Option(
            names = "--indicator",
            paramLabel = "NAME",
            arity = "0..1",
            fallbackValue = "true",
            preprocessor = ValueOnlyAfterEquals.class,
            order = 21,
            description = "Add the column _merge, or NAME: both, left_only or right_only.")
    private @Nullable String indicator;

    @Option(
            names = "--suffixes",
            paramLabel = "L,R",
            order = 22,
            description = "For names on both sides. Default: _x,_y.")
    private @Nullable String suffixes;

    @Option(
            names = "--columns",
            paramLabel = "COL",
            split = ",",
            order = 23,
            description = "The columns of RIGHT to carry. Default: all.")
    private @Nullable List<String> columns;

    @Option(
            names = "--rename",
            paramLabel = "OLD=NEW",
            split = ",",
            order = 24,
            description = "New names for columns of RIGHT.")
    private @Nullable Map<String, String> rename;

    @Option(
            names = "--normalize",
            paramLabel = "STEP",
            split = ",",
            order = 25,
            description = "Any of trim, lower and number, for text keys.")
    private @Nullable List<String> normalize;

    @Option(names = "--drop-duplicates", order = 30, description = "Count identical rows of RIGHT once.")
    private boolean dropDuplicates;

    @Option(
            names = "--group-by",
            paramLabel = "COL",
            split = ",",
            order = 31,
            description = "Print one row for each value of these output columns.")
    private List<String> groupBy = new ArrayList<>();

    @Option(
            names = "--agg",
            paramLabel = "COL=FUNCTION",
            split = ",",
            order = 32,
            description = "count, sum, mean, min or max of a column, for each group.")
    private List<String> aggregates = new ArrayList<>();

    @Option(
            names = "--unmatched",
            paramLabel = "FILE",
            order = 33,
            description = "Write the rows of LEFT that have no partner to this file.")
    private @Nullable Path unmatched;

    @Option(
            names = "--print-topology",
            order = 34,
            description = "Print the same join as a topology file, in place of its rows.")
    private boolean printTopology;

    @Mixin
    private FileOptions files;

    FileJoinCommand(String verb) {
        this.verb = verb;
    }

    @Override
    public void run() {
        if (left.toString().equals("-") && left.equals(right)) {
            throw new Misuse("Only one of LEFT and RIGHT can be stdin.");
        }
        FileJoin.Request request =
                new FileJoin.Request(verb, joinOptions(), dropDuplicates, new Grouping(groupBy, aggregates));
        PrintWriter out = spec.commandLine().getOut();
        PrintWriter err = spec.commandLine().getErr();
        try (DataFile leftFile = files.open(left);
                DataFile rightFile = files.open(right)) {
            if (printTopology) {
                out.print(TopologyText.of(leftFile, rightFile, request, err::println));
            } else {
                err.println(print(new FileJoin(leftFile, rightFile, request, err::println), new CsvPrinter(out))
                        .describe());
            }
        }
    }

    private JoinReport print(FileJoin join, CsvPrinter rows) {
        try (PrintWriter file = unmatched == null ? null : create(unmatched)) {
            CsvPrinter misses = file == null ? null : new CsvPrinter(file);
            Consumer<List<@Nullable String>> miss = misses == null ? cells -> {} : misses::print;
            miss.accept(new ArrayList<>(join.missColumns()));
            rows.print(join.columns());
            JoinReport report = join.run(rows::print, miss);
            rows.flush();
            if (misses != null) {
                misses.flush();
            }
            return report;
        }
    }

    private PrintWriter create(Path file) {
        try {
            for (Path input : List.of(left, right)) {
                if (Files.exists(file) && Files.exists(input) && Files.isSameFile(file, input)) {
                    throw new Misuse("--unmatched would overwrite " + input + "; name another file.");
                }
            }
            return new PrintWriter(Files.newBufferedWriter(file));
        } catch (IOException e) {
            throw Failure.of(file, e);
        }
    }

    private Map<String, Object> joinOptions() {
        Map<String, Object> options = new LinkedHashMap<>();
        for (OptionSpec option : spec.commandLine().getParseResult().matchedOptions()) {
            String key = option.longestName().substring(2).replace('-', '_');
            if (JoinReader.keysOf(verb).contains(key)) {
                options.put(key, option.getValue());
            }
        }
        if (suffixes != null) {
            options.put("suffixes", Splitter.on(',').splitToList(suffixes)); // either may be empty
        }
        return options;
    }

    /** Keeps {@code --indicator a.csv} from taking the file for the column's name. */
    static final class ValueOnlyAfterEquals implements CommandLine.IParameterPreprocessor {
        @Override
        public boolean preprocess(
                Stack<String> args, CommandSpec command, CommandLine.Model.ArgSpec option, Map<String, Object> info) {
            boolean filesAreKnown = command.positionalParameters().stream().allMatch(file -> file.getValue() != null);
            if (!filesAreKnown && !"=".equals(info.get("separator"))) {
                args.push("true");
            }
            return false;
        }
    }
}
