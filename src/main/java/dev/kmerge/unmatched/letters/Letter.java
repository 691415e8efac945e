package dev.kmerge.unmatched.letters;

import dev.kmerge.join.deadletter.DeadLetter;

/** A dead letter, and where and when it was written to the unmatched topic. */
public record Letter(int partition, long offset, long time, DeadLetter content) {}
