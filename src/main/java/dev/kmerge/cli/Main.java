package dev.kmerge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.kmerge.files.transfer.CsvPrinter;
import dev.kmerge.problem.Failure;
import dev.kmerge.problem.Misuse;
import dev.kmerge.spec.Durations;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import picocli.AutoComplete.GenerateCompletion;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code kmerge} command: picks a subcommand, and turns its failure into a sentence and an exit code. */
@Command(
        name = "kmerge",
        description = "pandas.merge for Kafka topics.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        usageHelpAutoWidth = true,
        abbreviateSynopsis = true,
        versionProvider = Main.Version.class)
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            RunCommand.class,
            CheckCommand.class,
            UnmatchedCommand.class,
            ReplayCommand.class,
            ResetCommand.class,
            BrokerCommand.class,
            MergeCommand.class,
            MergeAsOfCommand.class,
            LoadCommand.class,
            DumpCommand.class,
            SchemaCommand.class,
            GenerateCompletion.class);

    private Main() {}

    public static void main(String[] args) {
        Logging.configure();
        PrintWriter out = new PrintWriter(
                new BufferedWriter(new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8), 1 << 16));
        PrintWriter err = new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true);
        Termination.exit(execute(out, err, args));
    }

    /** Runs one command line, with data to {@code out} and all else to {@code err}, and returns its exit code. */
    public static int execute(PrintWriter out, PrintWriter err, String... args) {
        CommandLine commands = new CommandLine(new Main());
        // Reading a command's annotations takes a while, so only the one that is called is read. Completion needs all.
        List<Class<?>> called = COMMANDS.stream()
                .filter(command -> args.length > 0
                        && command != GenerateCompletion.class
                        && command.getAnnotation(Command.class).name().equals(args[0]))
                .toList();
        (called.isEmpty() ? COMMANDS : called).forEach(commands::addSubcommand);
        int code = commands.setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Duration.class, Main::duration)
                .setParameterExceptionHandler((e, _) -> explainUsage(e, err))
                .setExecutionExceptionHandler((e, command, parsed) -> explainFailure(e, err))
                .execute(args);
        ParseResult command = commands.getParseResult() == null
                ? null
                : commands.getParseResult().subcommand();
        // What is followed has no end, so its reader may leave at any time.
        if (out.checkError() && code == 0 && (command == null || !command.hasMatchedOption("--follow"))) {
            err.println(CsvPrinter.CLOSED);
            code = 1;
        }
        err.flush();
        return code;
    }

    @Option(names = "--verbose", scope = ScopeType.INHERIT, description = "Show Kafka's own log too.")
    void verbose(boolean verbose) {
        if (verbose) {
            Logging.showKafkasOwn();
        }
    }

    private static Duration duration(String text) {
        return Durations.parse(text)
                .orElseThrow(() -> new CommandLine.TypeConversionException(
                        "'" + text + "' is not a duration such as " + Durations.EXAMPLES));
    }

    private static int explainUsage(ParameterException e, PrintWriter err) {
        CommandLine command = e.getCommandLine();
        if (command.getParent() == null && !(e instanceof UnmatchedArgumentException)) {
            command.usage(err);
            return 2;
        }
        // What follows an equals sign may be a secret, and so may the user part of a URL.
        err.println(String.valueOf(e.getMessage())
                .replaceAll("://\\S*@", "://...@")
                .replaceAll("(?s)('[\\w.=-]*\\.[\\w.]+=).*", "$1...'"));
        UnmatchedArgumentException.printSuggestions(e, err);
        err.println("See `" + command.getCommandSpec().qualifiedName() + " --help`.");
        return 2;
    }

    private static int explainFailure(Exception e, PrintWriter err) throws Exception {
        if (!(e instanceof Failure)) {
            throw e;
        }
        err.println(e.getMessage());
        return e instanceof Misuse ? 2 : 1;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "kmerge " + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "unpackaged")
            };
        }
    }
}
