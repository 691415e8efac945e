package dev.kmerge.join.table;

import static java.util.Objects.requireNonNullElse;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import java.util.Arrays;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The key of a row in a join's index: its join key, its time in an as-of join, then its identity. So the rows of one
 * join key stand together, in the order of their times.
 */
public final class RowId {
    // Held readings are stored with this hash, so its algorithm is part of their format.
    private static final Hasher64 HASHER = Hashing.komihash5_0();

    private RowId() {}

    public static byte[] of(byte @Nullable [] key, OptionalLong time, byte[] identity) {
        Output id = new Output((key == null ? 0 : key.length) + identity.length + 20).writeOptional(key);
        time.ifPresent(id::writeSortable);
        return id.writeFixed(identity).toArray();
    }

    /** A row's identity: a tag that says what identifies the row, and then that. */
    public static byte[] identity(int tag, byte[] value) {
        return new Output(value.length + 1).writeByte(tag).writeFixed(value).toArray();
    }

    /** The id of a merge's row whose identity is {@code tag} and then its join key. */
    static byte[] ofOwnIdentity(byte[] key, int tag) {
        return of(key, OptionalLong.empty(), identity(tag, key));
    }

    /** The join key in an id; null for a row that has none. */
    public static byte @Nullable [] keyOf(byte[] id) {
        return new Input(id, 0).readOptional();
    }

    public static long hash(byte[] key) {
        return HASHER.hashBytesToLong(key);
    }

    /** What all ids with this join key start with. */
    public static byte[] prefix(byte[] key) {
        return new Output(key.length + 10).writeBytes(key).toArray();
    }

    /** What all ids with this join key and time start with. */
    public static byte[] prefix(byte[] key, long time) {
        return of(key, OptionalLong.of(time), new byte[0]);
    }

    static boolean hasKey(byte[] id, byte[] key) {
        Input in = new Input(id, 0);
        return in.readLong() == key.length
                && Arrays.equals(id, in.position(), in.position() + key.length, key, 0, key.length);
    }

    /** The time in the id of an as-of join's row. */
    public static long timeOf(byte[] id) {
        return pastKey(id).readSortable();
    }

    public static byte[] identityOf(byte[] id, boolean hasTime) {
        return Arrays.copyOfRange(id, pastKey(id).position() + (hasTime ? Long.BYTES : 0), id.length);
    }

    /** What decides the task that holds the row. Rows without a key are spread by their identity. */
    public static byte[] partitionKey(byte[] id) {
        return requireNonNullElse(keyOf(id), id);
    }

    private static Input pastKey(byte[] id) {
        Input in = new Input(id, 0);
        in.skip(Math.max(0, in.readInt()));
        return in;
    }
}
