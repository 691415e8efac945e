package dev.kmerge.plan;

import java.util.Locale;

/** Which sides a row came from: the values of the indicator column, in the order of its Avro enum. */
public enum Side {
    LEFT_ONLY,
    RIGHT_ONLY,
    BOTH;

    private final String symbol = name().toLowerCase(Locale.ROOT);

    @Override
    public String toString() {
        return symbol;
    }
}
