package dev.kmerge.join.source;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.join.store.StoredFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where and when a table record was written, and under which record key. */
public record RecordPosition(int partition, long offset, long timestamp, byte @Nullable [] recordKey) {

    /** That of a row as the index stores it. */
    public static RecordPosition of(byte[] stored) {
        return read(StoredFormat.open(stored));
    }

    /** A record at this place in the topic. */
    public SourceRecord in(String topic, byte @Nullable [] value) {
        return new SourceRecord(topic, partition, offset, timestamp, recordKey, value, List.of());
    }

    public static RecordPosition read(Input in) {
        return new RecordPosition(in.readInt(), in.readLong(), in.readLong(), in.readOptional());
    }

    public Output write(Output out) {
        return out.writeLong(partition).writeLong(offset).writeLong(timestamp).writeOptional(recordKey);
    }

    /** Later means by offset in one partition, and by timestamp across partitions. */
    public boolean isAfter(RecordPosition other) {
        if (partition == other.partition) {
            return offset > other.offset;
        }
        return timestamp != other.timestamp ? timestamp > other.timestamp : partition > other.partition;
    }
}
