package dev.kmerge.cli;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Lets a long-running command finish its work after SIGTERM or Ctrl-C, and exit with its own code. */
final class Termination implements AutoCloseable {
    private static final Duration GRACE = Duration.ofSeconds(30);
    private static final CompletableFuture<Integer> EXIT_CODE = new CompletableFuture<>();

    private final CountDownLatch requested = new CountDownLatch(1);
    private final Thread hook = new Thread(this::onSignal, "kmerge-termination");

    Termination() {
        Runtime.getRuntime().addShutdownHook(hook);
    }

    static void exit(int code) {
        EXIT_CODE.complete(code);
        System.exit(code);
    }

    /** Waits at most this long, and returns whether the command should stop. */
    boolean await(Duration longest) {
        try {
            return requested.await(longest.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            return true; // whoever runs a command in process stops it by interrupting it
        }
    }

    private void onSignal() {
        requested.countDown();
        Runtime.getRuntime()
                .halt(EXIT_CODE
                        .completeOnTimeout(1, GRACE.toSeconds(), TimeUnit.SECONDS)
                        .join());
    }

    @Override
    public void close() {
        if (requested.getCount() > 0) {
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException signalledJustNow) {
                // The hook is running, and ends the process once the exit code is known.
            }
        }
    }
}
