package dev.kmerge.join.pending;

/** A stretch of work between two chances to commit. It is kept short, since a transaction that runs long is aborted. */
public final class WorkBudget {
    private final int allowance;
    private int left;
    private long now;
    private long tablesAsOf;

    /** Work is counted in rows. */
    public WorkBudget(int allowance) {
        this.allowance = allowance;
    }

    public void begin(long wallClock, long tablesAsOf) {
        now = wallClock;
        this.tablesAsOf = tablesAsOf;
        renew();
    }

    /** Gives a whole allowance to work that the work before it must not starve. */
    public void renew() {
        left = allowance;
    }

    public long now() {
        return now;
    }

    /** The tables hold every record that was written before this time. */
    public long tablesAsOf() {
        return tablesAsOf;
    }

    public void spend(int rows) {
        left -= rows;
    }

    /** Counts a large record as one row more for each KiB. */
    public void spendBytes(int bytes) {
        left -= bytes >> 10;
    }

    public boolean isSpent() {
        return left <= 0;
    }
}
