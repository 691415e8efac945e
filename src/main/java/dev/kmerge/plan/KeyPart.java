package dev.kmerge.plan;

import dev.kmerge.codec.Row;
import dev.kmerge.codec.Scalar;
import org.jspecify.annotations.Nullable;

/** One value of a key, as bytes that are equal exactly where the values are. */
interface KeyPart {
    Scalar.Kind kind();

    /** Null where the value is null, and so matches nothing. */
    byte @Nullable [] read(Row row);
}
