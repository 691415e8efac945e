package dev.kmerge.join.store;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.problem.Failure;

/** What all stored values have in common: they start with the version of their format. */
public final class StoredFormat {
    public static final int VERSION = 1;

    /** The length of what {@link #key} writes. */
    public static final int KEY_PREFIX = 2;

    private StoredFormat() {}

    public static Output begin(Output out) {
        return out.clear().writeByte(VERSION);
    }

    /** The value, past its version. */
    public static Input open(byte[] value) {
        Input in = new Input(value, 0);
        requireKnown(in.readByte());
        return in;
    }

    public static void requireKnown(int version) {
        requireKnown(version, VERSION);
    }

    public static void requireKnown(int version, int newest) {
        if (version < 1 || version > newest) {
            throw new Failure("The job's state is in format " + version
                    + ", which this kmerge cannot read; run the release that wrote it, or a later one.");
        }
    }

    /** The start of a store key: the join that it is for, and the kind of entry. */
    public static Output key(int join, char kind) {
        return new Output(48).writeByte(join).writeByte(kind);
    }
}
