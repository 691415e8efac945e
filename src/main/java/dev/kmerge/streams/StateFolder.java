package dev.kmerge.streams;

import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.kmerge.problem.Failure;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * This copy's folder under the state directory: {@code name/generation/slot}. Copies on one machine take different
 * slots, and state from before a reset is never opened.
 */
record StateFolder(Path path, FileChannel lock) implements AutoCloseable {

    static StateFolder claim(Path stateDir, String job, String generation) {
        Path current = stateDir.resolve(job).resolve(generation);
        try {
            Files.createDirectories(current);
            removeOthersThan(current);
            for (int slot = 1; ; slot++) {
                FileChannel lock = tryToLock(current.resolve(slot + ".lock"));
                if (lock != null) {
                    return new StateFolder(current.resolve(Integer.toString(slot)), lock);
                }
            }
        } catch (IOException e) {
            throw Failure.of("The state directory " + stateDir, e);
        }
    }

    private static void removeOthersThan(Path current) throws IOException {
        for (Path other : MoreFiles.listFiles(requireNonNull(current.getParent()))) {
            if (!other.equals(current) && Files.exists(other.resolve("1.lock")) && isUnused(other)) {
                MoreFiles.deleteRecursively(other, RecursiveDeleteOption.ALLOW_INSECURE);
            }
        }
    }

    private static boolean isUnused(Path generation) throws IOException {
        for (int slot = 1; Files.exists(generation.resolve(slot + ".lock")); slot++) {
            try (FileChannel lock = tryToLock(generation.resolve(slot + ".lock"))) {
                if (lock == null) {
                    return false;
                }
            }
        }
        return true;
    }

    private static @Nullable FileChannel tryToLock(Path file) throws IOException {
        FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (channel.tryLock() != null) {
                return channel;
            }
        } catch (OverlappingFileLockException heldInThisProcess) {
            // As taken as if another process held it.
        }
        channel.close();
        return null;
    }

    @Override
    public void close() {
        try {
            lock.close();
        } catch (IOException e) {
            throw Failure.of(path, e);
        }
    }
}
