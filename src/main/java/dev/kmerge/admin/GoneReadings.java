package dev.kmerge.admin;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.kmerge.join.source.SourceRecord;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;

/** Finds the readings that a stream no longer has. Offsets alone do not tell, as it may be compacted or made anew. */
public final class GoneReadings {
    private final LongSet hashes = new LongOpenHashSet();

    /** Counts a reading as gone, until {@link #lookIn} finds it. */
    public void add(SourceRecord reading) {
        hashes.add(hashOf(reading.partition(), reading.offset(), reading.timestamp()));
    }

    public boolean isEmpty() {
        return hashes.isEmpty();
    }

    public void lookIn(Cluster cluster, String stream) {
        if (!isEmpty()) {
            try (TopicReader readings = new TopicReader(cluster, stream)) {
                readings.readToEnd(
                        record -> hashes.remove(hashOf(record.partition(), record.offset(), record.timestamp())));
            }
        }
    }

    public boolean contains(SourceRecord reading) {
        return hashes.contains(hashOf(reading.partition(), reading.offset(), reading.timestamp()));
    }

    private static long hashOf(int partition, long offset, long timestamp) {
        return Hashing.komihash5_0().hashLongLongLongToLong(partition, offset, timestamp);
    }
}
