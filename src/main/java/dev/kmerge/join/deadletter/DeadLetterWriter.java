package dev.kmerge.join.deadletter;

/** Takes dead letters. */
public interface DeadLetterWriter {
    void deadLetter(DeadLetter letter);
}
