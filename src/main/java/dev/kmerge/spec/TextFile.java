package dev.kmerge.spec;

import com.google.common.io.CharStreams;
import dev.kmerge.problem.Failure;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads a file of settings, which is small and in Unicode. */
public final class TextFile {
    private static final int LARGEST = 3 << 20;

    private TextFile() {}

    public static String read(Path file) {
        try (Reader reader = new UnicodeReader(Files.newInputStream(file))) {
            if (Files.size(file) > LARGEST) {
                throw new Failure(file + " is larger than the limit of 3 MiB.");
            }
            return CharStreams.toString(reader);
        } catch (IOException e) {
            throw Failure.of(file, e);
        }
    }
}
