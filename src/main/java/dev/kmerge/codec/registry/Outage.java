package dev.kmerge.codec.registry;

import java.time.Duration;

/** A failure that may pass by itself. */
final class Outage extends Exception {
    private static final long serialVersionUID = 1;

    private final Duration retryAfter;

    Outage(String cause, Duration retryAfter) {
        super(cause);
        this.retryAfter = retryAfter;
    }

    /** How long the server asked to be left alone. */
    Duration retryAfter() {
        return retryAfter;
    }
}
