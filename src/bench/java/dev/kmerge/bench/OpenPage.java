package dev.kmerge.bench;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Asks a copy what its monitor page asks, as often. */
final class OpenPage implements AutoCloseable {
    private final ScheduledExecutorService timers = Executors.newScheduledThreadPool(2);

    OpenPage(String address) {
        repeat(URI.create("http://" + address + "/status?seconds=60"), 1);
        repeat(URI.create("http://" + address + "/unmatched"), 2);
    }

    private void repeat(URI question, int seconds) {
        var _ = timers.scheduleWithFixedDelay(() -> ask(question), 0, seconds, TimeUnit.SECONDS);
    }

    private static void ask(URI question) {
        try (InputStream answer = question.toURL().openStream()) {
            answer.readAllBytes();
        } catch (IOException notListening) {
            // As the page does, it tries again.
        }
    }

    @Override
    public void close() {
        timers.shutdownNow();
    }
}
