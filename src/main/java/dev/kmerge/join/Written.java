package dev.kmerge.join;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import org.jspecify.annotations.Nullable;

/** Where and when a table record was written, and under which record key. */
public record Written(int partition, long offset, long timestamp, byte @Nullable [] recordKey) {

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
