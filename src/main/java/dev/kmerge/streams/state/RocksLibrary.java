package dev.kmerge.streams.state;

import static java.util.Objects.requireNonNullElse;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.kmerge.problem.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.rocksdb.NativeLibraryLoader;

/**
 * Loads RocksDB's native library and deletes its file at once. RocksDB itself deletes it only at an ordinary exit, so
 * every run that a signal ends would leave 15 MB in the temporary directory.
 */
public final class RocksLibrary {
    private RocksLibrary() {}

    public static void load() {
        String parent =
                requireNonNullElse(System.getenv("ROCKSDB_SHAREDLIB_DIR"), System.getProperty("java.io.tmpdir"));
        try {
            Path folder = Files.createTempDirectory(Path.of(parent), "kmerge-rocksdb-");
            try {
                NativeLibraryLoader.getInstance().loadLibrary(folder.toString());
            } finally {
                MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
            }
        } catch (IOException e) {
            throw Failure.of("RocksDB's library cannot be unpacked in " + parent, e);
        }
    }
}
