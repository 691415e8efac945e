package dev.kmerge.codec.json;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import org.apache.avro.Schema;

/** Writes Avro binary as plain JSON: no union wrappers, nulls written out, decimals as numbers, bytes in base64. */
public final class JsonEncoder {
    /** How dates and times are written that did not come from JSON text. */
    public enum Times {
        /** As Avro counts them. */
        NUMBERS,
        ISO
    }

    private static final byte[] NULL = "null".getBytes(US_ASCII);
    private static final byte[] TRUE = "true".getBytes(US_ASCII);
    private static final byte[] FALSE = "false".getBytes(US_ASCII);

    private final JsonType root;
    private final Times times;

    /** An encoder of values of any type. Threads may share it. */
    public JsonEncoder(Schema schema, Times times) {
        this.root = JsonType.allOf(schema).get(0);
        this.times = times;
    }

    /** Appends the value that comes next in {@code avro}, which has been checked, to {@code json} as UTF-8. */
    public void encode(Input avro, Output json) {
        write(root, avro, json);
    }

    /** The value that comes next in {@code avro} as a string, made in {@code scratch}. */
    public String text(Input avro, Output scratch) {
        encode(avro, scratch.clear());
        return new String(scratch.bytes(), 0, scratch.size(), UTF_8);
    }

    private void write(JsonType declared, Input avro, Output json) {
        JsonType type = declared.kind == JsonType.Kind.UNION ? declared.parts[avro.readInt()] : declared;
        switch (type.kind) {
            case NULL -> json.writeFixed(NULL);
            case BOOLEAN -> json.writeFixed(avro.readByte() != 0 ? TRUE : FALSE);
            case INT, LONG -> JsonText.writeLong(avro.readLong(), json);
            case DOUBLE -> JsonText.writeDouble(avro.readDouble(), json);
            case FLOAT -> JsonText.writeFloat(avro.readFloat(), json);
            case STRING -> JsonText.writeString(avro, json);
            case ENUM -> json.writeFixed(type.labels[avro.readInt()]);
            case TIME -> writeTime(type, avro.readLong(), json);
            case RECORD -> writeRecord(type, avro, json);
            case ARRAY, MAP -> writeItems(type, avro, json);
            default -> writeBinary(type, avro, json);
        }
    }

    private void writeTime(JsonType type, long ticks, Output json) {
        if (type.spelling != JsonNotations.NUMBER) {
            IsoTime.write(ticks, type.scalar(), type.spelling, json);
        } else if (times == Times.ISO) {
            IsoTime.write(ticks, type.scalar(), IsoTime.usualSpelling(type.scalar()), json);
        } else {
            JsonText.writeLong(ticks, json);
        }
    }

    private void writeRecord(JsonType type, Input avro, Output json) {
        json.writeByte('{');
        for (int i = 0; i < type.parts.length; i++) {
            if (i > 0) {
                json.writeByte(',');
            }
            write(type.parts[i], avro, json.writeFixed(type.labels[i]));
        }
        json.writeByte('}');
    }

    private void writeItems(JsonType type, Input avro, Output json) {
        boolean map = type.kind == JsonType.Kind.MAP;
        int empty = json.writeByte(map ? '{' : '[').size();
        for (long count = avro.readBlockCount(); count > 0; count = avro.readBlockCount()) {
            for (long i = 0; i < count; i++) {
                if (json.size() > empty) {
                    json.writeByte(',');
                }
                if (map) {
                    JsonText.writeString(avro, json);
                    json.writeByte(':');
                }
                write(type.parts[0], avro, json);
            }
        }
        json.writeByte(map ? '}' : ']');
    }

    private static void writeBinary(JsonType type, Input avro, Output json) {
        boolean quoted = type.spelling == JsonNotations.QUOTED;
        if (type.kind == JsonType.Kind.BIG_DECIMAL) {
            writeBigDecimal(avro.readBytes(), quoted, json);
            return;
        }
        Object value = type.scalar().read(avro);
        if (value instanceof BigDecimal decimal) {
            JsonText.writeAscii(decimal.toPlainString(), quoted, json);
        } else if (value instanceof byte[] bytes) {
            writeBase64(bytes, json);
        } else {
            JsonText.writeAscii(value.toString(), true, json);
        }
    }

    private static void writeBigDecimal(byte[] bytes, boolean quoted, Output json) {
        try {
            Input in = new Input(bytes, 0);
            JsonText.writeAscii(new BigDecimal(new BigInteger(in.readBytes()), in.readInt()).toString(), quoted, json);
        } catch (BadRecord | NumberFormatException e) {
            // A row is checked as bytes only, and the joined row must still be written.
            writeBase64(bytes, json);
        }
    }

    private static void writeBase64(byte[] bytes, Output json) {
        json.writeByte('"').writeFixed(Base64.getEncoder().encode(bytes)).writeByte('"');
    }
}
