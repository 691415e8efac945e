package dev.kmerge.join.pending;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.join.pending.PendingRecord.Arrival;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.join.store.Pack;
import dev.kmerge.join.store.StoredFormat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/**
 * Pending records as bytes. Each starts with its arrival and flags; a topic or row schema is written only where it
 * changes.
 */
public final class PendingRecordPack implements Pack<PendingRecord> {
    private static final List<Arrival> ARRIVALS = List.of(Arrival.values());
    private static final int ARRIVAL_BITS = 3;
    private static final int NEW_TOPIC = 4;
    private static final int NEW_SHAPE = 8;
    private static final int SOURCE_IN_VALUE = 16;

    private Output out = new Output();
    private String topic = "";
    private long rowSchemaId;

    @Override
    public void add(PendingRecord pendingRecord) {
        if (out.size() == 0) {
            StoredFormat.begin(out);
            topic = "";
            rowSchemaId = 0;
        }
        SourceRecord origin = pendingRecord.origin();
        int flags = pendingRecord.arrival().ordinal()
                | (origin.topic().equals(topic) ? 0 : NEW_TOPIC)
                | (pendingRecord.rowSchemaId() == rowSchemaId ? 0 : NEW_SHAPE)
                | (pendingRecord.isSourceInValue() ? SOURCE_IN_VALUE : 0);
        out.writeByte(flags);
        if ((flags & NEW_TOPIC) != 0) {
            topic = origin.topic();
            out.writeString(topic);
        }
        if ((flags & NEW_SHAPE) != 0) {
            rowSchemaId = pendingRecord.rowSchemaId();
            out.writeSortable(rowSchemaId);
        }
        out.writeLong(origin.partition()).writeLong(origin.offset()).writeLong(origin.timestamp());
        out.writeOptional(origin.key())
                .writeOptional(origin.value())
                .writeLong(origin.headers().size());
        origin.headers().forEach(header -> out.writeString(header.name()).writeOptional(header.value()));
        if ((flags & SOURCE_IN_VALUE) == 0) {
            out.writeOptional(pendingRecord.source());
        }
        out.writeLong(pendingRecord.start()).writeLong(pendingRecord.partners().size());
        pendingRecord.partners().forEach(out::writeBytes);
    }

    @Override
    public int size() {
        return out.size();
    }

    @Override
    public byte[] take() {
        byte[] pack = out.toArray();
        out = pack.length > 2 * FULL_BYTES ? new Output() : out.clear();
        return pack;
    }

    public static List<PendingRecord> unpack(byte[] pack) {
        List<PendingRecord> pendingRecords = new ArrayList<>();
        String topic = "";
        long rowSchemaId = 0;
        for (Input in = StoredFormat.open(pack); in.remaining() > 0; ) {
            int flags = in.readByte();
            topic = (flags & NEW_TOPIC) != 0 ? in.readString() : topic;
            rowSchemaId = (flags & NEW_SHAPE) != 0 ? in.readSortable() : rowSchemaId;
            SourceRecord origin = new SourceRecord(
                    topic,
                    in.readInt(),
                    in.readLong(),
                    in.readLong(),
                    in.readOptional(),
                    in.readOptional(),
                    readList(in, PendingRecordPack::readHeader));
            byte[] source = (flags & SOURCE_IN_VALUE) != 0 ? origin.value() : in.readOptional();
            pendingRecords.add(new PendingRecord(
                    origin,
                    ARRIVALS.get(flags & ARRIVAL_BITS),
                    rowSchemaId,
                    source,
                    in.readInt(),
                    readList(in, Input::readBytes)));
        }
        return pendingRecords;
    }

    private static SourceRecord.Header readHeader(Input in) {
        return new SourceRecord.Header(in.readString(), in.readOptional());
    }

    private static <T> List<T> readList(Input in, Function<Input, T> readItem) {
        int count = in.readLength();
        if (count == 0) {
            return List.of();
        }
        List<T> items = new ArrayList<>(count);
        while (items.size() < count) {
            items.add(readItem.apply(in));
        }
        return Collections.unmodifiableList(items);
    }
}
