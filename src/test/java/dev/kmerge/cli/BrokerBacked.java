package dev.kmerge.cli;

import dev.kmerge.broker.EmbeddedBroker;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a job of its own, on one broker for the class. */
@Timeout(300)
abstract class BrokerBacked {
    static EmbeddedBroker broker;

    OnBroker job;

    @BeforeAll
    static void startBroker(@TempDir Path data) {
        broker = EmbeddedBroker.start(0, data, Map.of("log.cleaner.backoff.ms", "200"));
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @BeforeEach
    void makeJob(@TempDir Path folder) {
        job = new OnBroker(Map.of("bootstrap.servers", broker.address()), folder);
    }

    @AfterEach
    void closeJob() {
        job.close();
    }
}
