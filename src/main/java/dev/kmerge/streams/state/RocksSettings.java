package dev.kmerge.streams.state;

import dev.kmerge.admin.JobTopics;
import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.WriteBufferManager;

/** Bounds the memory of all stores together, however many partitions there are. Kafka Streams makes it by its name. */
public final class RocksSettings implements RocksDBConfigSetter {
    private static final long CACHE_BYTES = 192L << 20;
    private static final long WRITE_BUFFER_BYTES = 128L << 20;

    /** Made on first use, when RocksDB's native library is loaded. */
    private static final class Shared {
        static final Cache CACHE = new LRUCache(CACHE_BYTES);
        static final WriteBufferManager WRITE_BUFFERS = new WriteBufferManager(WRITE_BUFFER_BYTES, CACHE);
    }

    @Override
    public void setConfig(String store, Options options, Map<String, Object> settings) {
        BlockBasedTableConfig tables = (BlockBasedTableConfig) options.tableFormatConfig();
        options.setTableFormatConfig(tables.setBlockCache(Shared.CACHE));
        options.setWriteBufferManager(Shared.WRITE_BUFFERS);
        // Every store takes a block and a filter before its first row. With many partitions, those of the usual size
        // would fill the write buffers, and the stores would flush without end.
        options.setArenaBlockSize(64 << 10);
        // Most look-ups are for rows that are new, which filters answer without a search.
        options.setOptimizeFiltersForHits(false);
        if (!store.equals(JobTopics.HELD_STORE)) {
            options.setMemtablePrefixBloomSizeRatio(0.005);
            options.setMemtableWholeKeyFiltering(true);
        }
    }

    @Override
    public void close(String store, Options options) {}
}
