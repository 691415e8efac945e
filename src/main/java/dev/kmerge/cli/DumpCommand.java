package dev.kmerge.cli;

import static java.util.Objects.requireNonNullElse;

import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.Meta;
import dev.kmerge.admin.SchemaHistory;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.codec.Formats;
import dev.kmerge.files.transfer.Dumper;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Misuse;
import dev.kmerge.problem.Nearest;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.SchemaFile;
import dev.kmerge.spec.Source;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "dump",
        description = "Print the committed records of a topic.",
        footer = "%nExample:%n  kmerge dump readings-enriched --topology topology/stations.yaml -o csv")
final class DumpCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "TOPIC", description = "The topic to read.")
    private String topic;

    @Option(names = "--schema", paramLabel = "AVSC", description = "The schema of its rows.")
    private @Nullable Path schema;

    @Option(
            names = "--topology",
            paramLabel = "FILE",
            description = "A job that reads or writes the topic, and so knows its schema and format.")
    private @Nullable Path topology;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            converter = FormatConverter.class,
            description =
                    "avro (the default with --schema), avro-confluent (with only a registry) or json (with neither).")
    private @Nullable Format format;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "STYLE",
            description = "csv (the default), or json for one object a line.")
    private Dumper.Style style = Dumper.Style.CSV;

    @Option(names = "--follow", description = "Go on printing new records, until stopped.")
    private boolean follow;

    @Mixin
    private KafkaOptions kafka;

    @Override
    public void run() {
        try (Cluster cluster = kafka.cluster()) {
            Formats formats = new Formats(cluster.properties());
            Plan plan = topology == null ? null : planIn(topology, formats);
            Source source = plan == null ? source(cluster) : sourceIn(plan);
            if (plan != null) {
                Meta.consult(cluster, plan.job(), formats);
            }
            boolean isOutput = plan != null && topic.equals(plan.job().output().topic());
            try (TopicReader reader = new TopicReader(cluster, topic)) {
                CommandLine console = spec.commandLine();
                Dumper dumper =
                        new Dumper(source, isOutput, formats, style, console.getOut(), console.getErr()::println);
                if (follow) {
                    follow(reader, dumper);
                } else {
                    reader.readToEnd(dumper::print);
                }
                dumper.finish();
            }
        }
    }

    private static void follow(TopicReader reader, Dumper dumper) {
        try (Termination termination = new Termination()) {
            do {
                reader.poll(dumper::print);
                dumper.flush();
            } while (!termination.await(Duration.ZERO));
        }
    }

    private Source source(Cluster cluster) {
        if (schema != null) {
            return Source.plain(topic, requireNonNullElse(format, Format.AVRO), SchemaFile.read(schema));
        } else if (format == Format.AVRO) {
            throw new Misuse("Bare Avro cannot be read without its schema; give --schema or --topology.");
        }
        Format usual = cluster.properties().containsKey("schema.registry.url") ? Format.AVRO_CONFLUENT : Format.JSON;
        return Source.plain(topic, requireNonNullElse(format, usual), null);
    }

    private Plan planIn(Path file, Formats formats) {
        if (schema != null || format != null) {
            throw new Misuse("--topology gives the schema and the format; leave out --schema and --format.");
        }
        return Plan.read(file, formats);
    }

    private Source sourceIn(Plan plan) {
        Map<String, Source> sources = new LinkedHashMap<>();
        SchemaHistory.topicsOf(plan).forEach(source -> sources.putIfAbsent(source.topic(), source));
        Source source = sources.get(topic);
        if (source == null) {
            throw new Misuse(topology + " has no topic '" + topic + "'. " + Nearest.hint(topic, sources.keySet()));
        }
        return source;
    }
}
