package dev.kmerge.join;

/** A stretch of work between two chances to commit. It is kept short, since a transaction that runs long is aborted. */
final class Turn {
    private final int allowance;
    private int left;
    private long now;

    /** Work is counted in rows. */
    Turn(int allowance) {
        this.allowance = allowance;
    }

    void begin(long wallClock) {
        now = wallClock;
        left = allowance;
    }

    long now() {
        return now;
    }

    void spend(int rows) {
        left -= rows;
    }

    boolean isSpent() {
        return left <= 0;
    }
}
