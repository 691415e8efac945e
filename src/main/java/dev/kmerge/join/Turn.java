package dev.kmerge.join;

/** A stretch of work between two chances to commit. It is kept short, since a transaction that runs long is aborted. */
final class Turn {
    private final int allowance;
    private int left;
    private long now;
    private long tablesAsOf;

    /** Work is counted in rows. */
    Turn(int allowance) {
        this.allowance = allowance;
    }

    void begin(long wallClock, long tablesAsOf) {
        now = wallClock;
        this.tablesAsOf = tablesAsOf;
        renew();
    }

    /** Gives a whole allowance to work that the work before it must not starve. */
    void renew() {
        left = allowance;
    }

    long now() {
        return now;
    }

    /** The tables hold every record that was written before this time. */
    long tablesAsOf() {
        return tablesAsOf;
    }

    void spend(int rows) {
        left -= rows;
    }

    /** Counts a large record as one row more for each KiB. */
    void spendBytes(int bytes) {
        left -= bytes >> 10;
    }

    boolean isSpent() {
        return left <= 0;
    }
}
