package dev.kmerge.broker;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.kmerge.problem.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A temporary folder that is gone, with all in it, once closed. */
public record ScratchFolder(Path path) implements AutoCloseable {
    public static ScratchFolder create(String purpose) {
        try {
            return new ScratchFolder(Files.createTempDirectory("kmerge-" + purpose + "-"));
        } catch (IOException e) {
            throw Failure.of(System.getProperty("java.io.tmpdir"), e);
        }
    }

    @Override
    public void close() {
        try {
            MoreFiles.deleteRecursively(path, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            throw Failure.of(path, e);
        }
    }
}
