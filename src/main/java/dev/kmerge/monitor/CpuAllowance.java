package dev.kmerge.monitor;

import java.time.Duration;

/**
 * Keeps a chore to 2% of one core on average. It may save up two seconds, so that a first look need not make the next
 * late.
 */
final class CpuAllowance {
    private static final int ONE_PART_IN = 50;
    private static final long MOST_SAVED_MS = 2000;

    private long paidOffAt;

    synchronized void spend(Duration cpu, long now) {
        paidOffAt = Math.max(paidOffAt, now - MOST_SAVED_MS * ONE_PART_IN)
                + cpu.multipliedBy(ONE_PART_IN).toMillis();
    }

    /** Not positive while there are savings. */
    synchronized long restMillis(long now) {
        return paidOffAt - now;
    }
}
