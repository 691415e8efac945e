package dev.kmerge.join.deadletter;

import java.util.Locale;

/** Why a record became a dead letter, in the order of the Avro enum. */
public enum Reason {
    NO_MATCH,
    NULL_KEY,
    DUPLICATE_KEY,
    BAD_RECORD,
    TOO_LARGE,
    TOO_LATE;

    private final String symbol = name().toLowerCase(Locale.ROOT);

    @Override
    public String toString() {
        return symbol;
    }
}
