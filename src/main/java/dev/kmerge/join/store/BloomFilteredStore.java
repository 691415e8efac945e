package dev.kmerge.join.store;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import org.jspecify.annotations.Nullable;

/**
 * A store that started empty, and so can tell most keys that it lacks without asking. While a table loads nearly every
 * row is new, and RocksDB's Java binding takes microseconds to say so.
 */
public final class BloomFilteredStore implements SortedStore {
    private final SortedStore store;
    private final BloomFilter<byte[]> written;

    private BloomFilteredStore(SortedStore store, int expectedKeys) {
        this.store = store;
        written = BloomFilter.create(Funnels.byteArrayFunnel(), expectedKeys, 0.15);
    }

    /** The same store, faster where it is empty. Nothing else may write to it from then on. */
    public static SortedStore over(SortedStore store, int expectedKeys) {
        boolean[] isEmpty = {true};
        store.scan(new byte[0], null, false, (key, value) -> isEmpty[0] = false);
        return isEmpty[0] ? new BloomFilteredStore(store, expectedKeys) : store;
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return written.mightContain(key) ? store.get(key) : null;
    }

    @Override
    public void put(byte[] key, byte @Nullable [] value) {
        written.put(key);
        store.put(key, value);
    }

    @Override
    public void scan(byte[] from, byte @Nullable [] until, boolean backwards, Visitor visitor) {
        store.scan(from, until, backwards, visitor);
    }
}
