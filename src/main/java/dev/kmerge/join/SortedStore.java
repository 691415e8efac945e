package dev.kmerge.join;

import java.util.Arrays;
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
