package dev.kmerge.codec;

import static java.util.Objects.requireNonNull;

/** A record that cannot be read. It becomes a dead letter, so it is cheap to throw and carries no stack trace. */
public final class BadRecord extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The cause reads on from "The record cannot be read: ", and has no full stop. */
    public BadRecord(String cause) {
        super(cause, null, false, false);
    }

    public String cause() {
        return requireNonNull(getMessage());
    }
}
