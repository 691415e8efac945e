package dev.kmerge.join.store;

/** Gathers items into one value, since a record or a store entry costs far more than the bytes in it. */
public interface Pack<T> {
    /** The size at which a pack is full. */
    int FULL_BYTES = 64 << 10;

    void add(T item);

    /** The bytes gathered; 0 while it is empty. */
    int size();

    /** The value, which leaves the pack empty. */
    byte[] take();
}
