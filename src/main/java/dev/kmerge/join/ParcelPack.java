package dev.kmerge.join;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.join.Parcel.Arrival;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** Parcels as bytes. Each starts with its arrival and flags; a topic or shape is written only where it changes. */
public final class ParcelPack implements Pack<Parcel> {
    private static final List<Arrival> ARRIVALS = List.of(Arrival.values());
    private static final int ARRIVAL_BITS = 3;
    private static final int NEW_TOPIC = 4;
    private static final int NEW_SHAPE = 8;
    private static final int SOURCE_IN_VALUE = 16;

    private Output out = new Output();
    private String topic = "";
    private long shapeId;

    @Override
    public void add(Parcel parcel) {
        if (out.size() == 0) {
            Stored.begin(out);
            topic = "";
            shapeId = 0;
        }
        Origin origin = parcel.origin();
        int flags = parcel.arrival().ordinal()
                | (origin.topic().equals(topic) ? 0 : NEW_TOPIC)
                | (parcel.shapeId() == shapeId ? 0 : NEW_SHAPE)
                | (parcel.isSourceInValue() ? SOURCE_IN_VALUE : 0);
        out.writeByte(flags);
        if ((flags & NEW_TOPIC) != 0) {
            topic = origin.topic();
            out.writeString(topic);
        }
        if ((flags & NEW_SHAPE) != 0) {
            shapeId = parcel.shapeId();
            out.writeSortable(shapeId);
        }
        out.writeLong(origin.partition()).writeLong(origin.offset()).writeLong(origin.timestamp());
        out.writeOptional(origin.key())
                .writeOptional(origin.value())
                .writeLong(origin.headers().size());
        origin.headers().forEach(header -> out.writeString(header.name()).writeOptional(header.value()));
        if ((flags & SOURCE_IN_VALUE) == 0) {
            out.writeOptional(parcel.source());
        }
        out.writeLong(parcel.start()).writeLong(parcel.partners().size());
        parcel.partners().forEach(out::writeBytes);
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

    public static List<Parcel> unpack(byte[] pack) {
        List<Parcel> parcels = new ArrayList<>();
        String topic = "";
        long shapeId = 0;
        for (Input in = Stored.open(pack); in.remaining() > 0; ) {
            int flags = in.readByte();
            topic = (flags & NEW_TOPIC) != 0 ? in.readString() : topic;
            shapeId = (flags & NEW_SHAPE) != 0 ? in.readSortable() : shapeId;
            Origin origin = new Origin(
                    topic,
                    in.readInt(),
                    in.readLong(),
                    in.readLong(),
                    in.readOptional(),
                    in.readOptional(),
                    readList(in, ParcelPack::readHeader));
            byte[] source = (flags & SOURCE_IN_VALUE) != 0 ? origin.value() : in.readOptional();
            parcels.add(new Parcel(
                    origin,
                    ARRIVALS.get(flags & ARRIVAL_BITS),
                    shapeId,
                    source,
                    in.readInt(),
                    readList(in, Input::readBytes)));
        }
        return parcels;
    }

    private static Origin.Header readHeader(Input in) {
        return new Origin.Header(in.readString(), in.readOptional());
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
