package dev.kmerge.join;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import org.jspecify.annotations.Nullable;

/** Remembers the first reading of each key, for a join that allows a key only one. */
final class FirstReadings {
    private static final char FIRST = 'f';

    private final int join;
    private final SortedStore store;

    FirstReadings(int join, SortedStore store) {
        this.join = join;
        this.store = store;
    }

    /** Where the reading is that came first with this key; null where it is this one. */
    @Nullable
    String rival(byte[] key, Reading reading) {
        Origin origin = reading.origin();
        byte[] entry = Stored.key(join, FIRST).writeFixed(key).toArray();
        byte[] first = store.get(entry);
        if (first == null) {
            store.put(
                    entry,
                    Stored.begin(new Output())
                            .writeLong(origin.partition())
                            .writeLong(origin.offset())
                            .toArray());
            return null;
        }
        Input in = Stored.open(first);
        String place = Origin.place(origin.topic(), in.readInt(), in.readLong());
        return reading.arrival() == Parcel.Arrival.REPLAYED && place.equals(origin.place()) ? null : place;
    }
}
