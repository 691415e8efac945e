package dev.kmerge.admin;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * A consumer whose polls are bounded in bytes. Kafka bounds only a poll's records and a fetch's compressed bytes, so
 * large records that compress well would fill the heap.
 */
public class BoundedConsumer extends KafkaConsumer<byte[], byte[]> {
    private static final int POLL_BYTES = 8 << 20;

    /** A poll ends before a record that cannot be deserialized, and the next poll tries that record again. */
    private static final class Budget extends ByteArrayDeserializer {
        private long spent;

        @Override
        public byte @Nullable [] deserialize(String topic, Headers headers, @Nullable ByteBuffer value) {
            if (spent > POLL_BYTES) {
                throw new SerializationException("This poll is full; the next takes the record.");
            }
            spent += value == null ? 0 : value.remaining();
            return Utils.toNullableArray(value);
        }
    }

    private final Budget budget;

    public BoundedConsumer(Map<String, Object> settings) {
        Budget values = new Budget();
        super(settings, new ByteArrayDeserializer(), values);
        budget = values;
    }

    @Override
    public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
        budget.spent = 0;
        return super.poll(timeout);
    }
}
