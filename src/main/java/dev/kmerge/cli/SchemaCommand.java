package dev.kmerge.cli;

import dev.kmerge.files.infer.FileProfile;
import dev.kmerge.files.read.DataFile;
import java.nio.file.Path;
import org.apache.avro.Schema;
import org.apache.avro.SchemaFormatter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "schema",
        description = "Print the Avro schema that `load` infers for a file.",
        footer = "%nExample:%n  kmerge schema stations.csv > station.avsc")
final class SchemaCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Parameters(paramLabel = "FILE", description = "CSV or JSON Lines, gzipped or not; - is stdin.")
    private Path path;

    @Mixin
    private FileOptions files;

    @Override
    public void run() {
        try (DataFile file = files.open(path)) {
            Schema schema = FileProfile.schemaOf(file, spec.commandLine().getErr()::println);
            spec.commandLine().getOut().println(SchemaFormatter.format("json/pretty", schema));
        }
    }
}
