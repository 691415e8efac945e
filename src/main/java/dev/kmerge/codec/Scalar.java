package dev.kmerge.codec;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.UUID;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What a single value means, whichever Avro type spells it. Two columns compare where their kinds are the same.
 *
 * @param nanos for dates and times, the length of one tick
 * @param scale for decimals, the digits after the point; else -1
 */
public record Scalar(Schema schema, Kind kind, long nanos, int scale) {
    public static final long NANOS_PER_SECOND = 1_000_000_000L;
    public static final long NANOS_PER_DAY = 86_400 * NANOS_PER_SECOND;

    /** The families of values that can be equal to each other. */
    public enum Kind {
        TEXT,
        NUMBER,
        BOOLEAN,
        BYTES,
        INSTANT,
        LOCAL_TIMESTAMP,
        DATE,
        TIME_OF_DAY
    }

    /** Null for records, arrays, maps, unions and null itself. */
    public static @Nullable Scalar of(Schema type) {
        String logical = Types.logicalName(type);
        if (logical.equals("decimal")) {
            return new Scalar(type, Kind.NUMBER, 0, ((LogicalTypes.Decimal) LogicalTypes.fromSchema(type)).getScale());
        }
        long nanos = logical.endsWith("-millis") ? 1_000_000 : logical.endsWith("-micros") ? 1000 : 1;
        return switch (logical.replaceFirst("-(millis|micros|nanos)$", "")) {
            case "timestamp" -> new Scalar(type, Kind.INSTANT, nanos, -1);
            case "local-timestamp" -> new Scalar(type, Kind.LOCAL_TIMESTAMP, nanos, -1);
            case "time" -> new Scalar(type, Kind.TIME_OF_DAY, nanos, -1);
            case "date" -> new Scalar(type, Kind.DATE, NANOS_PER_DAY, -1);
            case "uuid" -> new Scalar(type, Kind.TEXT, 0, -1);
            default ->
                switch (type.getType()) {
                    case STRING, ENUM -> new Scalar(type, Kind.TEXT, 0, -1);
                    case INT, LONG, FLOAT, DOUBLE -> new Scalar(type, Kind.NUMBER, 0, -1);
                    case BOOLEAN -> new Scalar(type, Kind.BOOLEAN, 0, -1);
                    case BYTES, FIXED -> new Scalar(type, Kind.BYTES, 0, -1);
                    case RECORD, ARRAY, MAP, UNION, NULL -> null;
                };
        };
    }

    public boolean isTemporal() {
        return nanos > 0;
    }

    /** Whether it is written as an int or a long. */
    public boolean isWhole() {
        return schema.getType() == Schema.Type.INT || schema.getType() == Schema.Type.LONG;
    }

    /**
     * The value as a String, Long, Double, BigDecimal, Boolean or byte[]. Any date or time is the Instant as far from
     * 1970 as it is from its own zero.
     */
    public Object read(Input in) {
        return switch (schema.getType()) {
            case STRING -> in.readString();
            case ENUM -> schema.getEnumSymbols().get(in.readInt());
            case INT, LONG -> isTemporal() ? instant(in.readLong()) : (Object) in.readLong();
            case FLOAT -> (double) in.readFloat();
            case DOUBLE -> in.readDouble();
            case BOOLEAN -> in.readByte() != 0;
            case BYTES -> ofBytes(in.readBytes());
            default -> ofBytes(in.readFixed(schema.getFixedSize()));
        };
    }

    private Instant instant(long ticks) {
        if (nanos == NANOS_PER_DAY) {
            return Instant.ofEpochSecond(ticks * 86_400);
        }
        long perSecond = NANOS_PER_SECOND / nanos;
        return Instant.ofEpochSecond(Math.floorDiv(ticks, perSecond), Math.floorMod(ticks, perSecond) * nanos);
    }

    private Object ofBytes(byte[] bytes) {
        return switch (kind) {
            case NUMBER -> new BigDecimal(bytes.length == 0 ? BigInteger.ZERO : new BigInteger(bytes), scale);
            case TEXT ->
                new UUID(
                                ByteBuffer.wrap(bytes).getLong(),
                                ByteBuffer.wrap(bytes).getLong(Long.BYTES))
                        .toString();
            default -> bytes;
        };
    }

    /** A date or time from {@link #read}, in ISO 8601. */
    public static String isoText(Kind kind, Instant value) {
        LocalDateTime local = LocalDateTime.ofInstant(value, ZoneOffset.UTC);
        return switch (kind) {
            case DATE -> local.toLocalDate().toString();
            case TIME_OF_DAY -> DateTimeFormatter.ISO_LOCAL_TIME.format(local);
            case LOCAL_TIMESTAMP -> DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local);
            default -> value.toString();
        };
    }
}
