package dev.kmerge.join;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where and when a table record was written, and under which record key. */
public record Written(int partition, long offset, long timestamp, byte @Nullable [] recordKey) {

    /** That of a row as the index stores it. */
    public static Written of(byte[] stored) {
        return read(Stored.open(stored));
    }

    /** A record at this place in the topic. */
    public Origin in(String topic, byte @Nullable [] value) {
        return new Origin(topic, partition, offset, timestamp, recordKey, value, List.of());
    }

    static Written read(Input in) {
        return new Written(in.readInt(), in.readLong(), in.readLong(), in.readOptional());
    }

    Output write(Output out) {
        return out.writeLong(partition).writeLong(offset).writeLong(timestamp).writeOptional(recordKey);
    }

    /** Later means by offset in one partition, and by timestamp across partitions. */
    boolean isAfter(Written other) {
        if (partition == other.partition) {
            return offset > other.offset;
        }
        return timestamp != other.timestamp ? timestamp > other.timestamp : partition > other.partition;
    }
}
