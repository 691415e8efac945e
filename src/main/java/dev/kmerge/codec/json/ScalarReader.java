package dev.kmerge.codec.json;

import com.google.common.base.Preconditions;
import com.google.common.primitives.Longs;
import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Output;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.Base64;
import java.util.UUID;
import org.apache.avro.Schema;

/** Reads one JSON value that is neither an object nor an array as Avro binary, exactly or not at all. */
final class ScalarReader {
    private static final int UUID_LENGTH = 36;

    private final JsonScanner in;
    private final boolean connect;
    private final IsoTime iso = new IsoTime();

    /** @param connect whether Kafka Connect wrote the JSON, which puts decimals in base64 */
    ScalarReader(JsonScanner in, boolean connect) {
        this.in = in;
        this.connect = connect;
    }

    /** Says whether the value is of this type. If not, nothing is written, and the scanner may have moved. */
    boolean read(JsonType type, Output avro) {
        try {
            return switch (in.peek()) {
                case '"' -> {
                    in.readString();
                    yield ofString(type, avro);
                }
                case 't' -> ofBoolean(type, true, avro);
                case 'f' -> ofBoolean(type, false, avro);
                case 'n' -> {
                    in.expectWord("null");
                    yield type.kind == JsonType.Kind.NULL;
                }
                case '{', '[' -> false;
                default -> {
                    in.readNumber();
                    yield ofNumber(type, in.number, avro);
                }
            };
        } catch (ArithmeticException | DateTimeException | IllegalArgumentException e) {
            return false;
        }
    }

    private boolean ofBoolean(JsonType type, boolean value, Output avro) {
        in.expectWord(String.valueOf(value));
        if (type.kind != JsonType.Kind.BOOLEAN) {
            return false;
        }
        avro.writeByte(value ? 1 : 0);
        return true;
    }

    private static boolean ofNumber(JsonType type, JsonNumber number, Output avro) {
        switch (type.kind) {
            case INT, LONG, TIME -> {
                long value = number.toLong();
                if (value != (int) value && type.schema.getType() == Schema.Type.INT) {
                    return false;
                }
                avro.writeLong(value);
            }
            case DOUBLE -> {
                double value = number.toDouble();
                Preconditions.checkArgument(Double.isFinite(value) == number.isFinite());
                avro.writeDouble(value);
            }
            case FLOAT -> {
                float value = number.toFloat();
                Preconditions.checkArgument(Float.isFinite(value) == number.isFinite());
                avro.writeFloat(value);
            }
            case DECIMAL ->
                writeDecimal(
                        type, number.toUnscaled(type.precision, type.scalar().scale()), avro);
            case BIG_DECIMAL -> {
                BigDecimal value = number.toDecimal();
                Output both = new Output().writeBytes(value.unscaledValue().toByteArray());
                avro.writeBytes(both.writeLong(value.scale()).toArray());
            }
            default -> {
                return false;
            }
        }
        type.spelling = JsonNotations.NUMBER;
        return true;
    }

    private boolean ofString(JsonType type, Output avro) {
        switch (type.kind) {
            case STRING -> copyString(avro);
            case ENUM -> {
                int symbol = type.names.find(in);
                if (symbol < 0 && type.schema.getEnumDefault() == null) {
                    return false;
                }
                avro.writeLong(symbol >= 0 ? symbol : type.schema.getEnumOrdinal(type.schema.getEnumDefault()));
            }
            case TIME -> {
                avro.writeLong(iso.read(in, type.scalar()));
                type.spelling = iso.spelling();
            }
            case BYTES -> writeBinary(type, base64(), avro);
            case UUID -> {
                Preconditions.checkArgument(in.textTo - in.textFrom == UUID_LENGTH);
                UUID id = UUID.fromString(in.string());
                avro.writeFixed(Longs.toByteArray(id.getMostSignificantBits()));
                avro.writeFixed(Longs.toByteArray(id.getLeastSignificantBits()));
            }
            case DOUBLE, FLOAT -> {
                return in.stringIsNumber() && !in.number.isFinite() && ofNumber(type, in.number, avro);
            }
            case DECIMAL, BIG_DECIMAL -> {
                return ofQuotedDecimal(type, avro);
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    /** Writes the string that was read last. */
    void copyString(Output avro) {
        avro.writeLong(in.textTo - in.textFrom).writeFixed(in.text, in.textFrom, in.textTo);
    }

    private boolean ofQuotedDecimal(JsonType type, Output avro) {
        if (connect && type.kind == JsonType.Kind.DECIMAL && couldBeBase64()) {
            // Debezium's decimal.handling.mode=string always writes the point, unless the scale is 0.
            if (type.scalar().scale() == 0 && in.stringIsNumber()) {
                throw new BadRecord("\"" + in.string() + "\" could be digits or base64; set the converter's"
                        + " decimal.format=NUMERIC, or give a column of digits the type string");
            }
            writeDecimal(type, new BigInteger(base64()), avro);
            return true;
        }
        if (!in.stringIsNumber() || !ofNumber(type, in.number, avro)) {
            return false;
        }
        type.spelling = JsonNotations.QUOTED;
        return true;
    }

    private boolean couldBeBase64() {
        for (int i = in.textFrom; i < in.textTo; i++) {
            if (in.text[i] == '.' || in.text[i] == '-') {
                return false;
            }
        }
        return (in.textTo - in.textFrom) % 4 == 0 && in.textTo - in.textFrom <= JsonNumber.LONGEST;
    }

    private byte[] base64() {
        return Base64.getDecoder().decode(Arrays.copyOfRange(in.text, in.textFrom, in.textTo));
    }

    private static void writeDecimal(JsonType type, BigInteger unscaled, Output avro) {
        byte[] bytes = unscaled.toByteArray();
        if (type.size > bytes.length) {
            byte[] padded = new byte[type.size];
            Arrays.fill(padded, (byte) (bytes[0] >> 7));
            System.arraycopy(bytes, 0, padded, padded.length - bytes.length, bytes.length);
            bytes = padded;
        }
        writeBinary(type, bytes, avro);
    }

    private static void writeBinary(JsonType type, byte[] bytes, Output avro) {
        if (type.size < 0) {
            avro.writeBytes(bytes);
        } else {
            Preconditions.checkArgument(bytes.length == type.size);
            avro.writeFixed(bytes);
        }
    }
}
