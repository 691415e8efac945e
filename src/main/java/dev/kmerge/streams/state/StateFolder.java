package dev.kmerge.streams.state;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.primitives.Longs;
import dev.kmerge.problem.Failure;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * This copy's folder under the state directory: {@code name/generation/slot}. Copies on one machine take different
 * slots, and state from before a reset is never opened. Nor is state that may have missed a tombstone: each store's
 * folder has a file that says when its disk was last in step with its changelog.
 */
public final class StateFolder implements AutoCloseable {
    /** How often a running copy should call {@link #markInStep}. */
    public static final Duration MARK_PERIOD = Duration.ofSeconds(5);

    private static final Duration LONGEST_FLUSH_PERIOD = Duration.ofHours(1);
    private static final String MARK = "in-step";
    private static final String GLOBAL_STORES = "global";

    /** A store in use is too old to be brought up to date. */
    public static final class Outdated extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final Path path;
    private final Path taskFolders;
    private final LocalStores stores = new LocalStores();
    private final FileChannel lock;
    private final LongSupplier tombstoneRetentionMs;

    private StateFolder(Path path, String job, FileChannel lock, LongSupplier tombstoneRetentionMs) {
        this.path = path;
        taskFolders = path.resolve(job);
        this.lock = lock;
        this.tombstoneRetentionMs = tombstoneRetentionMs;
    }

    public static StateFolder claim(Path stateDir, String job, String generation, LongSupplier tombstoneRetentionMs) {
        Path current = stateDir.resolve(job).resolve(generation);
        try {
            Files.createDirectories(current);
            removeOthersThan(current);
            for (int slot = 1; ; slot++) {
                FileChannel lock = tryToLock(current.resolve(slot + ".lock"));
                if (lock != null) {
                    return new StateFolder(current.resolve(Integer.toString(slot)), job, lock, tombstoneRetentionMs);
                }
            }
        } catch (IOException e) {
            throw Failure.of("The state directory " + stateDir, e);
        }
    }

    public LocalStores stores() {
        return stores;
    }

    public Path path() {
        return path;
    }

    /** Deletes the stores that are outdated, or of unknown age. None may be open. */
    public synchronized void dropOutdated() {
        try {
            for (Path folder : Files.exists(taskFolders) ? MoreFiles.listFiles(taskFolders) : List.<Path>of()) {
                if (Files.isDirectory(folder) && ageOf(folder).orElse(Long.MAX_VALUE) >= longestAge()) {
                    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
                }
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /**
     * Notes that these tasks' stores, and the broadcast tables, follow their changelogs now. Where the
     * last such note is getting old, they are flushed, so that it holds after a crash too.
     *
     * @throws Outdated where one has not done so for too long
     */
    public synchronized void markInStep(Collection<TaskId> tasks) {
        long now = System.currentTimeMillis();
        try {
            List<Path> due = new ArrayList<>();
            boolean isAnyAgeing = false;
            for (String name : Lists.asList(
                    GLOBAL_STORES, tasks.stream().map(TaskId::toString).toArray(String[]::new))) {
                Path folder = taskFolders.resolve(name);
                OptionalLong age = ageOf(folder);
                if (age.orElse(0) > Math.max(longestAge(), 3 * MARK_PERIOD.toMillis())) {
                    throw new Outdated();
                } else if (age.isEmpty()
                        || age.getAsLong() > Math.min(longestAge() / 4, LONGEST_FLUSH_PERIOD.toMillis())) {
                    due.add(folder);
                    isAnyAgeing |= age.isPresent(); // a store without a mark has only just been made
                }
            }
            if (isAnyAgeing) {
                stores.flush();
            }
            for (Path folder : due) {
                mark(folder, now);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static void mark(Path folder, long time) throws IOException {
        try {
            // In place, so that a full disk or a crash leaves the old time and not an empty file.
            Files.write(
                    folder.resolve(MARK), Longs.toByteArray(time), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        } catch (NoSuchFileException _) {
            // The task has no stores, or has just lost them.
        }
    }

    /** The other half is for the restoring, and for clocks that differ. */
    private long longestAge() {
        return tombstoneRetentionMs.getAsLong() / 2;
    }

    /** Empty for a folder without a mark. The file holds the time too, since a copy of it has a later one. */
    private static OptionalLong ageOf(Path folder) throws IOException {
        Path mark = folder.resolve(MARK);
        try {
            long written = Longs.fromByteArray(Arrays.copyOf(Files.readAllBytes(mark), Long.BYTES));
            return OptionalLong.of(System.currentTimeMillis()
                    - Math.min(written, Files.getLastModifiedTime(mark).toMillis()));
        } catch (NoSuchFileException _) {
            return OptionalLong.empty();
        }
    }

    private Failure failure(IOException cause) {
        return Failure.of("The state directory " + path, cause);
    }

    /** Blames this folder for a failure of the stores in it, such as a full disk; empty for any other. */
    public Optional<Failure> blame(Throwable thrown) {
        Throwable root = Throwables.getRootCause(thrown);
        boolean isOfStores = root instanceof RocksDBException
                || root instanceof FileSystemException
                || (root instanceof IOException
                        && Throwables.getCausalChain(thrown).stream()
                                .anyMatch(ProcessorStateException.class::isInstance));
        return isOfStores
                ? Optional.of(new Failure(
                        "The state directory " + path + " cannot be used: " + root.getMessage()
                                + ". Make room there, or give another with --state-dir.",
                        root))
                : Optional.empty();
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
