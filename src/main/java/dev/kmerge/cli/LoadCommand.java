package dev.kmerge.cli;

import dev.kmerge.admin.Cluster;
import dev.kmerge.codec.Formats;
import dev.kmerge.files.read.DataFile;
import dev.kmerge.files.transfer.Loader;
import dev.kmerge.problem.Counted;
import dev.kmerge.problem.Misuse;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.SchemaFile;
import dev.kmerge.spec.Sink;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "load",
        description = "Write the rows of a file to a topic, which is created if missing. A bad file loads nothing.",
        footer = "%nExample:%n  kmerge load stations stations.csv --schema schemas/station.avsc --key station")
final class LoadCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Parameters(index = "0", paramLabel = "TOPIC", description = "The topic to write.")
    private String topic;

    @Parameters(index = "1", paramLabel = "FILE", description = "CSV or JSON Lines, gzipped or not; - is stdin.")
    private Path path;

    @Option(names = "--schema", paramLabel = "AVSC", description = "Default: what `kmerge schema FILE` prints.")
    private @Nullable Path schema;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            converter = FormatConverter.class,
            description = "avro (the default), avro-confluent or json.")
    private Format format = Format.AVRO;

    @Option(
            names = "--key",
            paramLabel = "COL",
            split = ",",
            description = "The columns of the record key: in a table, a later row replaces one with its key."
                    + " Default: each row gets a key of its own.")
    private List<String> key = new ArrayList<>();

    @Option(names = "--partitions", paramLabel = "N", description = "For a topic that is created. Default: 1.")
    private int partitions = 1;

    @Mixin
    private FileOptions files;

    @Mixin
    private KafkaOptions kafka;

    @Override
    public void run() {
        if (partitions < 1) {
            throw new Misuse("--partitions takes a number from 1 up.");
        }
        PrintWriter err = spec.commandLine().getErr();
        Schema given = schema == null ? null : SchemaFile.read(schema);
        try (DataFile file = files.open(path);
                Cluster cluster = kafka.cluster()) {
            long rows = new Loader(file, given, key, new Formats(cluster.properties()), err::println)
                    .load(cluster, new Sink(topic, format), partitions);
            err.println("Loaded " + Counted.of(rows, "row") + " into " + topic + ".");
        }
    }
}
