package dev.kmerge.join;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.problem.Failure;

/** What all stored values have in common: they start with the version of their format. */
public final class Stored {
    public static final int VERSION = 1;

    private Stored() {}

    static Output begin(Output out) {
        return out.clear().writeByte(VERSION);
    }

    /** The value, past its version. */
    static Input open(byte[] value) {
        Input in = new Input(value, 0);
        requireKnown(in.readByte());
        return in;
    }

    public static void requireKnown(int version) {
        if (version != VERSION) {
            throw new Failure("The job's state is in format " + version + ", but this kmerge reads format " + VERSION
                    + "; run the release that wrote it, or a later one.");
        }
    }

    /** The start of a store key: the join that it is for, and the kind of entry. */
    static Output key(int join, char kind) {
        return new Output(48).writeByte(join).writeByte(kind);
    }
}
