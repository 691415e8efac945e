package dev.kmerge.join.source;

import com.google.common.base.Utf8;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record as it stands in the user's own topic. */
public record SourceRecord(
        String topic,
        int partition,
        long offset,
        long timestamp,
        byte @Nullable [] key,
        byte @Nullable [] value,
        List<Header> headers) {

    /** A record header. */
    public record Header(String name, byte @Nullable [] value) {}

    /** {@code topic/partition/offset}. */
    public String place() {
        return place(topic, partition, offset);
    }

    public static String place(String topic, int partition, long offset) {
        return topic + "/" + partition + "/" + offset;
    }

    /** At least the bytes that the key and the headers take in any encoding. */
    public int sizeWithoutValue() {
        int size = key == null ? 0 : key.length;
        for (int i = 0; i < headers.size(); i++) {
            Header header = headers.get(i);
            size += 10 + Utf8.encodedLength(header.name()) + (header.value() == null ? 0 : header.value().length);
        }
        return size;
    }
}
