package dev.kmerge.join.operator;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.join.pending.PendingRecord;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.join.store.StoredFormat;
import org.jspecify.annotations.Nullable;

/** Remembers the first reading of each key, for a join that allows a key only one. */
public final class FirstReadings {
    private static final char FIRST = 'f';

    /**
     * What is stored of a key's first reading.
     *
     * @param isExpected whether it is to come to the join once more, as a waiting reading does after a reset
     */
    public record Entry(int partition, long offset, boolean isExpected) {
        public static Entry read(byte[] value) {
            Input in = StoredFormat.open(value);
            return new Entry(in.readInt(), in.readLong(), in.remaining() > 0);
        }

        public byte[] toBytes() {
            Output out = StoredFormat.begin(new Output()).writeLong(partition).writeLong(offset);
            return (isExpected ? out.writeByte(1) : out).toArray();
        }
    }

    private final int join;
    private final SortedStore store;

    FirstReadings(int join, SortedStore store) {
        this.join = join;
        this.store = store;
    }

    /** Where a task's store has the entry of this key. All entries of the join start with that of the empty key. */
    public static byte[] storeKey(int join, byte[] key) {
        return StoredFormat.key(join, FIRST).writeFixed(key).toArray();
    }

    /** Where the reading is that came first with this key; null where it is this one. */
    @Nullable
    String rival(byte[] key, Reading reading) {
        SourceRecord origin = reading.origin();
        byte[] storeKey = storeKey(join, key);
        byte[] stored = store.get(storeKey);
        Entry first = stored == null ? null : Entry.read(stored);
        boolean isItself =
                first != null && first.partition() == origin.partition() && first.offset() == origin.offset();
        if (first == null || (isItself && first.isExpected())) {
            store.put(storeKey, new Entry(origin.partition(), origin.offset(), false).toBytes());
            return null;
        }
        return isItself && reading.arrival() == PendingRecord.Arrival.REPLAYED
                ? null
                : SourceRecord.place(origin.topic(), first.partition(), first.offset());
    }
}
