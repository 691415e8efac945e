package dev.kmerge.spec;

import java.util.Locale;

/** How a record's value is written. */
public enum Format {
    AVRO,
    AVRO_CONFLUENT,
    JSON;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
