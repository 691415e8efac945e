package dev.kmerge.trials;

import dev.kmerge.admin.TopicReader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Follows the committed records of a topic on a thread of its own. */
final class Tail implements AutoCloseable {
    private final AtomicLong count = new AtomicLong();
    private final CompletableFuture<Void> reading;
    private volatile boolean isClosed;

    Tail(Rig rig, String topic) {
        this(rig, topic, record -> {});
    }

    Tail(Rig rig, String topic, Consumer<ConsumerRecord<byte[], byte[]>> each) {
        TopicReader reader = new TopicReader(rig.cluster, topic);
        reading = CompletableFuture.runAsync(
                () -> {
                    try (reader) {
                        while (!isClosed) {
                            reader.poll(each.andThen(record -> count.incrementAndGet()));
                        }
                    }
                },
                work -> new Thread(work, "tail-" + topic).start());
    }

    long count() {
        reading.getNow(null); // throws where reading has failed
        return count.get();
    }

    @Override
    public void close() {
        isClosed = true;
        reading.join();
    }
}
