package dev.kmerge.unmatched.store;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.kmerge.broker.ScratchFolder;
import dev.kmerge.join.store.MemoryStore;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.problem.Failure;
import dev.kmerge.streams.state.RocksLibrary;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteOptions;

/** A store that lasts until it is closed: on the heap while it is small, then in a temporary folder. */
public final class ScratchStore implements SortedStore, AutoCloseable {
    private static final int HEAP_BYTES = 8 << 20;
    private static final int ENTRY_OVERHEAD = 80;

    private SortedStore entries = new MemoryStore();
    private long room;

    public ScratchStore() {
        this(HEAP_BYTES);
    }

    ScratchStore(long heapBytes) {
        room = heapBytes;
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return entries.get(key);
    }

    @Override
    public void put(byte[] key, byte @Nullable [] value) {
        entries.put(key, value);
        room -= ENTRY_OVERHEAD + key.length + (value == null ? 0 : value.length);
        if (room < 0 && entries instanceof MemoryStore heap) {
            RocksLibrary.load();
            entries = new OnDisk();
            heap.scan(new byte[0], null, false, (oldKey, oldValue) -> {
                entries.put(oldKey, oldValue);
                return true;
            });
        }
    }

    @Override
    public void scan(byte[] from, byte @Nullable [] until, boolean backwards, Visitor visitor) {
        entries.scan(from, until, backwards, visitor);
    }

    @Override
    public void close() {
        if (entries instanceof OnDisk disk) {
            disk.close();
        }
        entries = new MemoryStore();
    }

    private static final class OnDisk implements SortedStore {

        private final ScratchFolder folder = ScratchFolder.create("unmatched");
        private final Thread onSignal = new Thread(folder::close, "kmerge-scratch");
        private final BloomFilter filter = new BloomFilter();
        private final WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
        private final Options options = new Options()
                .setCreateIfMissing(true)
                .setAvoidFlushDuringShutdown(true)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setAllowMmapReads(true)
                .setAllowConcurrentMemtableWrite(false)
                .setWriteBufferSize(16 << 20)
                .setLevel0FileNumCompactionTrigger(8)
                .setMemtableWholeKeyFiltering(true)
                .setMemtablePrefixBloomSizeRatio(0.05)
                .setTableFormatConfig(new BlockBasedTableConfig().setFilterPolicy(filter));
        private final RocksDB rocks;

        OnDisk() {
            Runtime.getRuntime().addShutdownHook(onSignal);
            try {
                rocks = RocksDB.open(options, folder.path().toString());
            } catch (RocksDBException e) {
                throw failure(e);
            }
        }

        @Override
        public byte @Nullable [] get(byte[] key) {
            try {
                return rocks.get(key);
            } catch (RocksDBException e) {
                throw failure(e);
            }
        }

        @Override
        public void put(byte[] key, byte @Nullable [] value) {
            try {
                if (value == null) {
                    rocks.delete(unlogged, key);
                } else {
                    rocks.put(unlogged, key, value);
                }
            } catch (RocksDBException e) {
                throw failure(e);
            }
        }

        @Override
        public void scan(byte[] from, byte @Nullable [] until, boolean backwards, Visitor visitor) {
            try (RocksIterator cursor = rocks.newIterator()) {
                if (!backwards) {
                    cursor.seek(from);
                } else if (until == null) {
                    cursor.seekToLast();
                } else {
                    cursor.seekForPrev(until);
                    if (cursor.isValid() && Arrays.equals(cursor.key(), until)) {
                        cursor.prev();
                    }
                }
                Runnable step = backwards ? cursor::prev : cursor::next;
                for (; cursor.isValid(); step.run()) {
                    byte[] key = cursor.key();
                    if (Arrays.compareUnsigned(key, from) < 0
                            || (until != null && Arrays.compareUnsigned(key, until) >= 0)
                            || !visitor.visit(key, cursor.value())) {
                        return;
                    }
                }
                cursor.status();
            } catch (RocksDBException e) {
                throw failure(e);
            }
        }

        private Failure failure(RocksDBException cause) {
            return new Failure("Cannot use the temporary folder " + folder.path() + ": " + cause.getMessage(), cause);
        }

        void close() {
            rocks.close();
            options.close();
            unlogged.close();
            filter.close();
            try {
                Runtime.getRuntime().removeShutdownHook(onSignal);
                folder.close();
            } catch (IllegalStateException signalled) {
                Uninterruptibles.joinUninterruptibly(onSignal, Duration.ofSeconds(10));
            }
        }
    }
}
