package dev.kmerge.streams.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Limits;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.RowEncoder;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.operator.RecordCollector;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.spec.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Makes records of what a task gives out, and forwards them to the topology's sink. */
final class TopicRecordCollector implements RecordCollector {
    private static final String SOURCE_HEADER = "kmerge.source";

    private static final int BUNDLE_RECORDS = 1024;
    private static final int BUNDLE_BYTES = 1 << 20;

    private final ProcessorContext<byte[], ProducerRecord<byte[], byte[]>> context;
    private final Supplier<Limits> currentLimits;
    private final boolean bundles;
    private final String output;

    private final String repartitionTopic;
    private final String changes;
    private final List<String> indexes;
    private final RowEncoder rows;
    private final LetterRecords letters;
    private Limits limits;
    private List<ProducerRecord<byte[], byte[]>> pending = new ArrayList<>();
    private long pendingBytes;

    TopicRecordCollector(TopologyContext shared, ProcessorContext<byte[], ProducerRecord<byte[], byte[]>> context) {
        this.context = context;
        Job job = shared.plan().job();
        JobTopics topics = new JobTopics(job);
        currentLimits = shared.limits();
        limits = currentLimits.get();
        bundles = shared.host().bundles();
        output = job.output().topic();

        repartitionTopic = topics.repartitionTopic();
        changes = topics.changes();
        indexes = topics.indexes();
        rows = shared.formats().encoder(job.output());
        letters = new LetterRecords(job, shared.formats());
    }

    @Override
    public int partitions() {
        return limits.partitions();
    }

    @Override
    public int homeOf(byte[] key) {
        return JobTopics.partitionOf(key, limits.partitions());
    }

    @Override
    public int largestInternal() {
        return limits.largestPacked();
    }

    @Override
    public @Nullable String refusal(SourceRecord origin) {
        return limits.output().refusal(origin, context.currentSystemTimeMs());
    }

    @Override
    public boolean row(SourceRecord origin, RowSchema rowSchema, Output row, boolean isTraced) {
        byte[] value = rows.encode(rowSchema, row);
        byte[] source = isTraced ? origin.place().getBytes(UTF_8) : null;
        int traceSize = source == null ? 0 : SOURCE_HEADER.length() + source.length + 4;
        if (LetterRecords.RECORD_OVERHEAD + origin.sizeWithoutValue() + traceSize + value.length
                > limits.output().largestRecord()) {
            return false;
        }
        // Without a key, only staying in one partition keeps the order.
        Integer partition = origin.key() == null ? origin.partition() % limits.outputPartitions() : null;
        Long timestamp = origin.timestamp() < 0 ? null : origin.timestamp();
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(output, partition, timestamp, origin.key(), value);
        SourceRecords.addHeaders(origin, record.headers());
        if (source != null) {
            record.headers().remove(SOURCE_HEADER).add(SOURCE_HEADER, source);
        }
        send(record);
        return true;
    }

    @Override
    public void deadLetter(DeadLetter letter) {
        send(letters.of(letter, limits.unmatched(), context.currentSystemTimeMs()));
    }

    @Override
    public void repartition(int partition, byte[] pack) {
        send(new ProducerRecord<>(repartitionTopic, partition, null, pack));
    }

    @Override
    public void change(int partition, byte[] pack) {
        send(new ProducerRecord<>(changes, partition, null, pack));
    }

    @Override
    public void index(int join, int partition, byte[] id, byte @Nullable [] stored) {
        send(new ProducerRecord<>(indexes.get(join), partition, id, stored));
    }

    private void send(ProducerRecord<byte[], byte[]> record) {
        if (!bundles) {
            forward(record, record.headers());
            return;
        }
        pending.add(record);
        pendingBytes += record.value() == null ? 0 : record.value().length;
        if (pending.size() == BUNDLE_RECORDS || pendingBytes > BUNDLE_BYTES) {
            flush();
        }
    }

    /** Forwards all that is pending. It must come before the processor returns. */
    void flush() {
        limits = currentLimits.get();
        if (!pending.isEmpty()) {
            List<ProducerRecord<byte[], byte[]>> records = pending;
            pending = new ArrayList<>(records.size());
            pendingBytes = 0;
            forward(records.get(0), new RecordHeaders(new Header[] {new Bundle.Outgoing(records)}));
        }
    }

    private void forward(ProducerRecord<byte[], byte[]> record, Headers headers) {
        context.forward(new Record<>(
                record.key(), record, requireNonNullElse(record.timestamp(), context.currentSystemTimeMs()), headers));
    }
}
