package dev.kmerge.cli;

import static java.util.stream.Collectors.joining;

import dev.kmerge.admin.AdminScript;
import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import java.nio.file.Path;
import org.apache.avro.Schema;
import org.apache.avro.SchemaFormatter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "check",
        description = "Report every mistake in a topology file. It needs no broker.",
        footer =
                "%nExamples:%n  kmerge check topology/stations.yaml%n  kmerge check topology/stations.yaml --print-schema > joined.avsc")
final class CheckCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "TOPOLOGY", description = "The topology file.")
    private Path file;

    @Option(names = "--print-schema", description = "Print the output's Avro schema.")
    private boolean printSchema;

    @Option(names = "--print-topics", description = "Print the topics, settings and ACLs to ask an administrator for.")
    private boolean printTopics;

    @Mixin
    private KafkaOptions kafka;

    @Override
    public void run() {
        Plan plan = Plan.read(file, new Formats(kafka.properties()));
        if (printSchema) {
            spec.commandLine()
                    .getOut()
                    .println(SchemaFormatter.format("json/pretty", plan.output().schema()));
        } else if (printTopics) {
            spec.commandLine().getOut().println(AdminScript.of(plan.job()));
        } else {
            String columns = plan.output().schema().getFields().stream()
                    .map(Schema.Field::name)
                    .collect(joining(", "));
            spec.commandLine().getErr().println(file + " is right. Its rows have the columns " + columns + ".");
        }
    }
}
