package dev.kmerge.streams.topology;

import static java.util.Objects.requireNonNull;

import java.util.function.Function;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * A processor's work for one life of its task. Kafka Streams reuses a processor when it revives a task; this is new
 * each time.
 */
interface TaskHandler {
    void handle(Record<Bytes, byte[]> record);

    default void close() {}

    static ProcessorSupplier<Bytes, byte[], byte[], ProducerRecord<byte[], byte[]>> processors(
            TopologyHost host, Function<ProcessorContext<byte[], ProducerRecord<byte[], byte[]>>, TaskHandler> start) {
        return () -> new Processor<>() {
            private @Nullable TaskHandler handler;

            @Override
            public void init(ProcessorContext<byte[], ProducerRecord<byte[], byte[]>> context) {
                close();
                host.requireRecentState(context.taskId());
                handler = start.apply(context);
            }

            @Override
            public void process(Record<Bytes, byte[]> record) {
                requireNonNull(handler).handle(record);
            }

            @Override
            public void close() {
                if (handler != null) {
                    handler.close();
                    handler = null;
                    host.pace().forget();
                }
            }
        };
    }
}
