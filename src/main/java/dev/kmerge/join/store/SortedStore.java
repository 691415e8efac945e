package dev.kmerge.join.store;

import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Bytes by key, in the unsigned order of the keys. */
public interface SortedStore {
    /** Takes one entry of a scan, and returns whether the scan goes on. It must not change the store. */
    interface Visitor {
        boolean visit(byte[] key, byte[] value);
    }

    byte @Nullable [] get(byte[] key);

    /** Null deletes. */
    void put(byte[] key, byte @Nullable [] value);

    /** Visits the keys from {@code from} up to, but without, {@code until}; a null {@code until} is the end. */
    void scan(byte[] from, byte @Nullable [] until, boolean backwards, Visitor visitor);

    /** Visits at most {@code count} keys from {@code from} on, and returns the key to go on from; null at the end. */
    default byte @Nullable [] scanSome(byte[] from, int count, Consumer<byte[]> visit) {
        var stretch = new Visitor() {
            int left = count;
            byte @Nullable [] rest;

            @Override
            public boolean visit(byte[] key, byte[] value) {
                if (left-- == 0) {
                    rest = key;
                    return false;
                }
                visit.accept(key);
                return true;
            }
        };
        scan(from, null, false, stretch);
        return stretch.rest;
    }

    default void scanPrefix(byte[] prefix, Visitor visitor) {
        scan(prefix, after(prefix), false, visitor);
    }

    /** The first key that is past all keys with this prefix; null where there is none. */
    static byte @Nullable [] after(byte[] prefix) {
        for (int i = prefix.length - 1; i >= 0; i--) {
            if (prefix[i] != (byte) 0xff) {
                byte[] next = Arrays.copyOf(prefix, i + 1);
                next[i]++;
                return next;
            }
        }
        return null;
    }
}
