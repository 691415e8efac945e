package dev.kmerge.codec;

import com.google.common.base.Utf8;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;

/** Steps over one value of one Avro type without decoding it, and refuses what a decoder would choke on. */
public final class AvroSkipper {
    /** How deep records, arrays and maps may nest. */
    public static final int DEEPEST = 100;

    /** How many items an array of a type that takes no bytes, such as null, may claim in a block. */
    private static final int MOST_EMPTY_ITEMS = 1000;

    private final Schema.Type type;
    private final int size;
    private final AvroSkipper[] parts;

    private AvroSkipper(Schema schema, Map<Schema, AvroSkipper> begun) {
        List<Schema> inner = Types.partsOf(schema);
        type = schema.getType();
        size = switch (type) {
            case FIXED -> schema.getFixedSize();
            case ENUM -> schema.getEnumSymbols().size();
            case FLOAT -> Float.BYTES;
            case DOUBLE -> Double.BYTES;
            default -> 0;
        };
        parts = new AvroSkipper[inner.size()];
        begun.put(schema, this); // a record may hold itself
        for (int i = 0; i < parts.length; i++) {
            AvroSkipper known = begun.get(inner.get(i));
            parts[i] = known != null ? known : new AvroSkipper(inner.get(i), begun);
        }
    }

    public static AvroSkipper of(Schema schema) {
        return new AvroSkipper(schema, new IdentityHashMap<>());
    }

    /** The walker of a record's field. */
    public AvroSkipper field(int position) {
        return parts[position];
    }

    public void skip(Input in) {
        skip(in, 1);
    }

    /** Where the value that starts at {@code start} ends. */
    int endOf(byte[] bytes, int start) {
        int end = quickEnd(bytes, start);
        if (end >= 0) {
            return end;
        }
        Input in = new Input(bytes, start);
        skipAnything(in, 1);
        return in.position();
    }

    private void skip(Input in, int depth) {
        int end = quickEnd(in.bytes(), in.position());
        if (end >= 0) {
            in.skip(end - in.position());
        } else {
            skipAnything(in, depth);
        }
    }

    /** The end of a value that is plainly good, as most are; negative where that takes a closer look. */
    private int quickEnd(byte[] bytes, int start) {
        AvroSkipper value = this;
        int at = start;
        if (type == Schema.Type.UNION) {
            int branch = WordScanner.smallNumber(bytes, at++);
            if (branch >= parts.length) {
                return WordScanner.UNSURE;
            }
            value = parts[branch];
        }
        int end = switch (value.type) {
            case STRING -> WordScanner.endOfAscii(bytes, at);
            case LONG -> WordScanner.endOfNumber(bytes, at, Long.BYTES);
            case INT -> WordScanner.endOfNumber(bytes, at, Integer.BYTES);
            case NULL, FLOAT, DOUBLE, FIXED -> at + value.size;
            case ENUM -> WordScanner.smallNumber(bytes, at) < value.size ? at + 1 : WordScanner.UNSURE;
            case BOOLEAN -> at < bytes.length && (bytes[at] & ~1) == 0 ? at + 1 : WordScanner.UNSURE;
            default -> WordScanner.UNSURE;
        };
        return end <= bytes.length ? end : WordScanner.UNSURE;
    }

    private void skipAnything(Input in, int depth) {
        // A union never holds a union, so the common nullable column needs no recursion.
        AvroSkipper value = type == Schema.Type.UNION ? parts[in.readIndex(parts.length)] : this;
        switch (value.type) {
            case STRING -> skipText(in);
            case LONG -> in.readLong();
            case INT -> in.readInt();
            case NULL, FLOAT, DOUBLE, FIXED -> in.skip(value.size);
            case ENUM -> in.readIndex(value.size);
            case BYTES -> in.skip(in.readLength());
            case BOOLEAN -> {
                if (in.readByte() > 1) {
                    throw new BadRecord("a boolean is neither 0 nor 1");
                }
            }
            case RECORD, ARRAY, MAP, UNION -> value.skipNested(in, depth + 1);
        }
    }

    private void skipNested(Input in, int depth) {
        if (depth > DEEPEST) {
            throw new BadRecord("it nests deeper than the limit of " + DEEPEST + " levels");
        }
        if (type == Schema.Type.RECORD) {
            for (AvroSkipper field : parts) {
                field.skip(in, depth);
            }
            return;
        }
        for (long count = in.readBlockCount(); count > 0; count = in.readBlockCount()) {
            int start = in.position();
            for (long i = 0; i < count; i++) {
                if (type == Schema.Type.MAP) {
                    skipText(in);
                }
                parts[0].skip(in, depth);
                if (in.position() == start && count > MOST_EMPTY_ITEMS) {
                    throw new BadRecord("it claims " + count + " empty items, over the limit of " + MOST_EMPTY_ITEMS);
                }
            }
        }
    }

    private static void skipText(Input in) {
        int length = in.readLength();
        int start = in.skip(length);
        if (!WordScanner.isAscii(in.bytes(), start, start + length) && !Utf8.isWellFormed(in.bytes(), start, length)) {
            throw new BadRecord("its text is not UTF-8");
        }
    }
}
