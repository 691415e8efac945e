package dev.kmerge.streams.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.TaskId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.RocksDBException;

class StateFolderTest {
    private static final Duration RETENTION = Duration.ofDays(1);

    private StateFolder folder;

    @BeforeEach
    void claim(@TempDir Path stateDir) {
        folder = StateFolder.claim(stateDir, "job", "first", RETENTION::toMillis);
    }

    @AfterEach
    void release() {
        folder.close();
    }

    private Path store(int partition, Duration age) throws IOException {
        TaskId task = new TaskId(2, partition);
        Path store = Files.createDirectories(folder.path().resolve("job").resolve(task.toString()));
        folder.markInStep(List.of(task));
        Files.setLastModifiedTime(
                store.resolve("in-step"), FileTime.from(Instant.now().minus(age)));
        return store;
    }

    @Test
    void onlyStoresThatAreKnownToBeRecentAreKept() throws IOException {
        Path recent = store(0, Duration.ofHours(1));
        Path old = store(1, RETENTION);
        Path unmarked = store(2, Duration.ZERO);
        Files.delete(unmarked.resolve("in-step"));
        Path copied = store(3, Duration.ZERO);
        Files.write(copied.resolve("in-step"), new byte[Long.BYTES]);
        folder.dropOutdated();
        assertThat(Stream.of(recent, old, unmarked, copied).filter(Files::exists))
                .containsExactly(recent);
    }

    @Test
    void aStoreThatHasAgedWhileTheCopyRanIsNotMarkedAsRecent() throws IOException {
        store(0, RETENTION);
        assertThatThrownBy(() -> folder.markInStep(List.of(new TaskId(2, 0)))).isInstanceOf(StateFolder.Outdated.class);
    }

    @Test
    void aFullDiskIsBlamedOnTheFolderAndABrokenConnectionIsNot() {
        for (Exception full :
                List.of(new RocksDBException("No space left on device"), new IOException("No space left on device"))) {
            assertThat(folder.blame(new StreamsException(new ProcessorStateException("flush", full)))
                            .orElseThrow())
                    .hasMessageContainingAll(folder.path().toString(), "No space left on device");
        }
        assertThat(folder.blame(new StreamsException(new IOException("Connection reset"))))
                .isEmpty();
    }
}
