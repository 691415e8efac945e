package dev.kmerge.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Limits;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.RowEncoder;
import dev.kmerge.codec.Shape;
import dev.kmerge.join.DeadLetter;
import dev.kmerge.join.Origin;
import dev.kmerge.join.Outlet;
import dev.kmerge.spec.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Makes records of what a task gives out, and forwards them to the topology's sink. */
final class TopicOutlet implements Outlet {
    private static final String SOURCE_HEADER = "kmerge.source";
    /** The most that Kafka adds to a lone record's key, value and headers. */
    private static final int RECORD_OVERHEAD = 96;

    private static final int BUNDLE_RECORDS = 1024;
    private static final int BUNDLE_BYTES = 1 << 20;

    private final ProcessorContext<byte[], ProducerRecord<byte[], byte[]>> context;
    private final Limits limits;
    private final boolean bundles;
    private final String output;
    private final String unmatched;
    private final String shuffle;
    private final String changes;
    private final List<String> indexes;
    private final RowEncoder rows;
    private final RowEncoder letters;
    private final Shape letterShape;
    private final Output letterRow = new Output();
    private List<ProducerRecord<byte[], byte[]>> pending = new ArrayList<>();
    private long pendingBytes;

    TopicOutlet(Setup setup, ProcessorContext<byte[], ProducerRecord<byte[], byte[]>> context) {
        this.context = context;
        Job job = setup.plan().job();
        JobTopics topics = new JobTopics(job);
        limits = setup.limits();
        bundles = setup.host().bundles();
        output = job.output().topic();
        unmatched = job.unmatched().topic();
        shuffle = topics.shuffle();
        changes = topics.changes();
        indexes = topics.indexes();
        rows = setup.formats().encoder(job.output());
        letters = setup.formats().encoder(job.unmatched());
        letterShape = setup.formats().shapes().of(DeadLetter.SCHEMA);
    }

    @Override
    public int partitions() {
        return limits.partitions();
    }

    /** As Java's producer places a key, so that readings which are keyed by their station stay where they are. */
    @Override
    public int homeOf(byte[] key) {
        return Utils.toPositive(Utils.murmur2(key)) % limits.partitions();
    }

    @Override
    public int largestInternal() {
        return limits.largestInternal() - (80 << 10); // a pack may be nearly full before its last item
    }

    @Override
    public boolean row(Origin origin, Shape shape, Output row, boolean isTraced) {
        byte[] value = rows.encode(shape, row);
        byte[] source = isTraced ? origin.place().getBytes(UTF_8) : null;
        int traceSize = source == null ? 0 : SOURCE_HEADER.length() + source.length + 4;
        if (RECORD_OVERHEAD + origin.sizeWithoutValue() + traceSize + value.length > limits.largestRow()) {
            return false;
        }
        // Without a key, only staying in one partition keeps the order.
        Integer partition = origin.key() == null ? origin.partition() % limits.outputPartitions() : null;
        Long timestamp = origin.timestamp() < 0 ? null : origin.timestamp();
        ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(output, partition, timestamp, origin.key(), value);
        Origins.addHeaders(origin, record.headers());
        if (source != null) {
            record.headers().remove(SOURCE_HEADER).add(SOURCE_HEADER, source);
        }
        send(record);
        return true;
    }

    @Override
    public void deadLetter(DeadLetter letter) {
        byte[] key = letter.key() == null ? null : letter.key().getBytes(UTF_8);
        byte[] value = letters.encode(letterShape, letter.write(letterRow));
        int size = RECORD_OVERHEAD + letter.origin().sizeWithoutValue() + (key == null ? 0 : key.length) + value.length;
        Optional<DeadLetter> smaller = size > limits.largestLetter() ? letter.smaller() : Optional.empty();
        if (smaller.isPresent()) {
            deadLetter(smaller.get());
            return;
        }
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(unmatched, null, context.currentSystemTimeMs(), key, value);
        Origins.addHeaders(letter.origin(), record.headers());
        send(record);
    }

    @Override
    public void handOver(int partition, byte[] pack) {
        send(new ProducerRecord<>(shuffle, partition, null, pack));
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
