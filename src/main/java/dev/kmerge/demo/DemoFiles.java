package dev.kmerge.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.common.io.Resources;
import dev.kmerge.problem.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The demo's topology file and its schemas, which the jar carries. */
public final class DemoFiles {
    public static final String TOPOLOGY = "topology/stations.yaml";

    private DemoFiles() {}

    /** Copies them into {@code folder}, and returns the topology file. */
    public static Path unpack(Path folder) {
        for (String name : List.of(TOPOLOGY, "schemas/reading.avsc", "schemas/station.avsc")) {
            Path file = folder.resolve(name);
            try {
                MoreFiles.createParentDirectories(file);
                Files.writeString(file, text(name));
            } catch (IOException e) {
                throw Failure.of(file, e);
            }
        }
        return folder.resolve(TOPOLOGY);
    }

    static String text(String name) {
        try {
            return Resources.toString(Resources.getResource(DemoFiles.class, "/dev/kmerge/" + name), UTF_8);
        } catch (IOException e) {
            throw Failure.of(name, e);
        }
    }
}
