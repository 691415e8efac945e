package dev.kmerge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.broker.EmbeddedBroker;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A cluster with a policy on new topics, as managed ones have. */
@Timeout(300)
public class ManagedClusterIT {
    private static final AtomicBoolean IS_CLOSED = new AtomicBoolean();

    /** It refuses {@code segment.bytes}, records over 8 MiB and, once closed, every index. */
    public static final class Policy implements CreateTopicPolicy {
        @Override
        public void validate(RequestMetadata topic) {
            boolean isRefused = topic.configs().containsKey("segment.bytes")
                    || Long.parseLong(topic.configs().getOrDefault("max.message.bytes", "0")) > 8 << 20
                    || (IS_CLOSED.get() && topic.topic().contains("-index-"));
            if (isRefused && !topic.topic().startsWith("__")) {
                throw new PolicyViolationException("not on this cluster");
            }
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    @Test
    void theJobAsksForLessAndAResetThatCannotFinishChangesNothing(@TempDir Path folder) {
        try (EmbeddedBroker broker = EmbeddedBroker.start(
                        0,
                        folder.resolve("kafka"),
                        Map.of(
                                "create.topic.policy.class.name",
                                Policy.class.getName(),
                                "message.max.bytes",
                                "" + (6 << 20)));
                OnBroker job = new OnBroker(Map.of("bootstrap.servers", broker.address()), folder)) {
            job.merge("on: station");
            job.send("stations", "'a', 'z'");
            job.run();
            assertThat(job.cluster
                            .topics()
                            .limitsOf(job.topics().repartitionTopic())
                            .largestRecord())
                    .isEqualTo(8 << 20);
            job.expire("stations");
            IS_CLOSED.set(true);
            assertThat(job.command("reset").failure(1)).contains("not on this cluster");
            job.send("readings", "'a', 1");
            job.run();
            assertThat(job.rows()).containsExactly("a 1 z");
        }
    }
}
