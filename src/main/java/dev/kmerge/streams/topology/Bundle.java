package dev.kmerge.streams.topology;

import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;

/**
 * Many records that pass through Kafka Streams as one, in a header that never leaves the process. Streams spends more on
 * a record than the join does, so {@code GatedConsumer} bundles what it polls and {@code UnbundlingProducer} undoes it.
 */
public sealed interface Bundle extends Header {
    String KEY = "kmerge.bundle";

    /** Records of one partition, in order. */
    record Polled(List<ConsumerRecord<byte[], byte[]>> records) implements Bundle {}

    /** The offsets of the stream from {@code start} up to {@code end}, which were deleted before they were read. */
    record Gap(long start, long end) implements Bundle {}

    /** Records for any topics, to be sent in order. */
    record Outgoing(List<ProducerRecord<byte[], byte[]>> records) implements Bundle {}

    @Override
    default String key() {
        return KEY;
    }

    @Override
    default byte[] value() {
        return new byte[0];
    }
}
