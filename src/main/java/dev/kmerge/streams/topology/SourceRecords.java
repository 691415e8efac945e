package dev.kmerge.streams.topology;

import dev.kmerge.join.source.SourceRecord;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** Turns Kafka's records into the join's, and back. */
public final class SourceRecords {
    private SourceRecords() {}

    /** Gives each record of a bundle, or a lone record itself. */
    static void forEach(Record<Bytes, byte[]> record, ProcessorContext<?, ?> context, Consumer<SourceRecord> each) {
        if (record.headers().lastHeader(Bundle.KEY) instanceof Bundle.Polled bundle) {
            for (ConsumerRecord<byte[], byte[]> polled : bundle.records()) {
                each.accept(of(polled));
            }
        } else {
            org.apache.kafka.streams.processor.api.RecordMetadata place =
                    context.recordMetadata().orElseThrow();
            byte[] key = record.key() == null ? null : record.key().get();
            each.accept(new SourceRecord(
                    place.topic(),
                    place.partition(),
                    place.offset(),
                    record.timestamp(),
                    key,
                    record.value(),
                    headers(record.headers())));
        }
    }

    public static SourceRecord of(ConsumerRecord<byte[], byte[]> record) {
        return new SourceRecord(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                record.key(),
                record.value(),
                headers(record.headers()));
    }

    public static List<SourceRecord.Header> headers(Headers headers) {
        Header[] all = headers.toArray();
        if (all.length == 0) {
            return List.of();
        }
        List<SourceRecord.Header> converted = new ArrayList<>(all.length);
        for (Header header : all) {
            converted.add(new SourceRecord.Header(header.key(), header.value()));
        }
        return Collections.unmodifiableList(converted);
    }

    static void addHeaders(SourceRecord origin, Headers headers) {
        for (int i = 0; i < origin.headers().size(); i++) {
            headers.add(origin.headers().get(i).name(), origin.headers().get(i).value());
        }
    }
}
