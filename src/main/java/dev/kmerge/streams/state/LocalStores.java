package dev.kmerge.streams.state;

import com.google.common.collect.MapMaker;
import java.lang.reflect.Field;
import java.util.Collections;
import java.util.Set;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.internals.RocksDBStore;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/**
 * A copy's RocksDB stores. Kafka Streams writes one to disk only when its buffer is full or it is closed, and has no call
 * to do so, so after a crash the disk of a quiet store can be months behind.
 */
public final class LocalStores {
    private final Set<KeyValueStore<Bytes, byte[]>> stores =
            Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

    /** The same stores, known to {@link #flush}. */
    public KeyValueBytesStoreSupplier track(KeyValueBytesStoreSupplier rocks) {
        return new KeyValueBytesStoreSupplier() {
            @Override
            public KeyValueStore<Bytes, byte[]> get() {
                KeyValueStore<Bytes, byte[]> store = rocks.get();
                stores.add(store);
                return store;
            }

            @Override
            public String name() {
                return rocks.name();
            }

            @Override
            public String metricsScope() {
                return rocks.metricsScope();
            }
        };
    }

    /** Returns once all that the open stores have committed is on disk. */
    void flush() {
        try {
            Field database = RocksDBStore.class.getDeclaredField("db");
            database.setAccessible(true);
            for (KeyValueStore<Bytes, byte[]> store : stores) {
                synchronized (store) { // as its close() is
                    if (store.isOpen() && database.get(store) instanceof RocksDB rocks) {
                        rocks.getLiveFiles(true); // unlike flush(), this needs no handle of each column family
                    }
                }
            }
        } catch (ReflectiveOperationException | RocksDBException e) {
            throw new IllegalStateException("The stores cannot be flushed.", e);
        }
    }
}
