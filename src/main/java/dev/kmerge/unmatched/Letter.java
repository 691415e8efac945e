package dev.kmerge.unmatched;

import dev.kmerge.join.DeadLetter;

/** A dead letter, and where and when it was written to the unmatched topic. */
record Letter(int partition, long offset, long time, DeadLetter content) {}
