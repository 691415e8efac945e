package dev.kmerge.unmatched.store;

import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.util.ArrayList;
import java.util.List;

/** Offsets in the partitions of one topic, at about a bit each where they lie close together. */
public final class OffsetSet {
    private final List<Long2LongOpenHashMap> words = new ArrayList<>();

    public void add(int partition, long offset) {
        while (words.size() <= partition) {
            words.add(new Long2LongOpenHashMap());
        }
        words.get(partition).mergeLong(offset >> 6, 1L << offset, (old, bit) -> old | bit);
    }

    public boolean contains(int partition, long offset) {
        return partition < words.size() && (words.get(partition).get(offset >> 6) & (1L << offset)) != 0;
    }
}
