package dev.kmerge.trials;

import dev.kmerge.broker.EmbeddedBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** The broker's process. It looks for timed-out transactions as seldom as a cluster with Kafka's defaults does. */
final class TrialBroker {
    static final String READY = "The broker is ready.";

    private TrialBroker() {}

    public static void main(String[] arguments) throws IOException {
        EmbeddedBroker.start(
                Integer.parseInt(arguments[0]),
                Path.of(arguments[1]),
                Map.of(
                        "transaction.abort.timed.out.transaction.cleanup.interval.ms",
                        "10000",
                        "log.cleaner.backoff.ms",
                        "1000",
                        "log.cleaner.dedupe.buffer.size",
                        "" + (2 << 20)));
        System.out.println(READY);
        System.in.readAllBytes(); // ends with the trial, however that ends
        Runtime.getRuntime().halt(0);
    }
}
