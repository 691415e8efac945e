package dev.kmerge.join.store;

import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A store on the heap. */
public final class MemoryStore implements SortedStore {
    private final NavigableMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);

    @Override
    public byte @Nullable [] get(byte[] key) {
        return entries.get(key);
    }

    @Override
    public void put(byte[] key, byte @Nullable [] value) {
        entries.compute(key, (_, old) -> value);
    }

    @Override
    public void scan(byte[] from, byte @Nullable [] until, boolean backwards, Visitor visitor) {
        NavigableMap<byte[], byte[]> range =
                until == null ? entries.tailMap(from, true) : entries.subMap(from, true, until, false);
        for (Map.Entry<byte[], byte[]> entry : (backwards ? range.descendingMap() : range).entrySet()) {
            if (!visitor.visit(entry.getKey(), entry.getValue())) {
                return;
            }
        }
    }
}
