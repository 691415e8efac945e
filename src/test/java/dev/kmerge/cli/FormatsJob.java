package dev.kmerge.cli;

import com.google.common.collect.ObjectArrays;
import dev.kmerge.spec.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A left join of readings to stations in a folder of its own, run in process with the same options each time. */
final class FormatsJob {
    static final String STATION = """
            {"type": "record", "name": "Station", "fields": [
              {"name": "id", "type": "long"}, {"name": "zone", "type": "string"}]}""";
    private static final String READING = """
            {"type": "record", "name": "Reading", "fields": [
              {"name": "id", "type": "long"},
              {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}}]}""";

    private final Path folder;
    private final String name;
    private final List<Object> options;

    FormatsJob(Path parent, String name, Object... options) throws IOException {
        this.folder = Files.createDirectories(parent.resolve(name));
        this.name = name;
        this.options = List.of(options);
        write("reading.avsc", READING);
        write("station.avsc", STATION);
    }

    Path write(String file, String text) throws IOException {
        return Files.writeString(folder.resolve(file), text);
    }

    /** Each argument is the rest of that topic's entry in the topology. */
    Path define(String stream, String table, String output) throws IOException {
        return write("job.yaml", """
                name: NAME
                stream: {topic: NAME-readings, %s}
                joins:
                  - merge: {table: {topic: NAME-stations, %s}, on: id, how: left}
                output: {topic: NAME-out, %s}
                """.formatted(stream, table, output).replace("NAME", name));
    }

    void load(String topic, Format format, String csv) throws IOException {
        Path schema = folder.resolve(topic.equals("readings") ? "reading.avsc" : "station.avsc");
        kmerge("load", name + "-" + topic, write("rows.csv", csv), "--schema", schema, "--format", format)
                .lines();
    }

    Outcome run(Object... more) {
        Object[] run = {"run", folder.resolve("job.yaml"), "--until-end", "--state-dir", folder.resolve("state")};
        return kmerge(ObjectArrays.concat(run, more, Object.class));
    }

    Outcome command(String command) {
        return kmerge(command, folder.resolve("job.yaml"));
    }

    List<String> dump(String topic) {
        return kmerge("dump", name + "-" + topic, "--topology", folder.resolve("job.yaml"))
                .lines();
    }

    Outcome kmerge(Object... args) {
        return Outcome.of(Stream.concat(Stream.of(args), options.stream()).toArray());
    }
}
