package dev.kmerge.admin;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import java.util.EnumSet;

/** Something that a job's stored state depends on. Its key is stored, and so is fixed; its description is free. */
public enum Fact {
    STREAM("the stream's topic", "the stream's topic"),
    STREAM_ID("the id of the stream's topic", "the stream's topic"),
    PARTITIONS("the stream's partition count", "the stream's partition count"),
    JOINS("the number of joins", "the number of joins"),
    TABLE("the table", "the table"),
    TABLE_ID("the id of the table's topic", "the table's topic"),
    KEY("the key", "the key"),
    KEY_TYPE("the key's type", "the key's type"),
    NORMALIZE("'normalize'", "'normalize'"),
    PRIMARY_KEY("'primary_key'", "'primary_key'"),
    ENVELOPE("'envelope'", "'envelope'"),
    KEY_COLUMN("'key_column'", "'key_column'"),
    PLACEMENT("'placement'", "'placement'"),
    KEEPS_RIGHT("'how'", "'how'"),
    UNIQUE_LEFT("'validate'", "'validate'"),
    AS_OF_TIME("the as-of time", "the as-of time"),
    HISTORY("'history'", "'history'");

    /** The facts of the job as a whole. */
    private static final ImmutableSet<Fact> OF_JOB = Sets.immutableEnumSet(EnumSet.range(STREAM, JOINS));

    private final String key;
    private final String description;

    Fact(String key, String description) {
        this.key = key;
        this.description = description;
    }

    /** A fact of the job as a whole is the same for any join. */
    String key(int join) {
        return OF_JOB.contains(this) ? key : key + " of join " + (join + 1);
    }

    /** Says how it has changed. */
    String change(int join, String was, String now) {
        String subject = description + (OF_JOB.contains(this) ? "" : " of join " + (join + 1));
        return this == STREAM_ID || this == TABLE_ID
                ? subject + " has been deleted and made again"
                : subject + " was " + quoted(was) + " and is now " + quoted(now);
    }

    private static String quoted(String value) {
        return value.isEmpty() ? "not set" : "'" + value + "'";
    }
}
