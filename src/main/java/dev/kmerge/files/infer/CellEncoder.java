package dev.kmerge.files.infer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Scalar;
import dev.kmerge.codec.Types;
import dev.kmerge.codec.json.JsonDecoder;
import dev.kmerge.files.read.DataFile;
import dev.kmerge.files.read.Numbers;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Writes the cells of one column as Avro values of one type. */
public final class CellEncoder {
    private final FileColumn column;
    private final Schema type;
    private final @Nullable Scalar scalar;
    private final int nullBranch;
    private final boolean isUnion;
    private final boolean isText;
    private final JsonDecoder fromJson;

    public CellEncoder(FileColumn column, Schema fieldType) {
        this.column = column;
        type = Types.withoutNull(fieldType);
        scalar = Scalar.of(type);
        nullBranch = Types.nullBranch(fieldType);
        isUnion = fieldType.isUnion();
        isText = type.isUnion() || (scalar != null && scalar.kind() == Scalar.Kind.TEXT);
        fromJson = new JsonDecoder(fieldType);
    }

    public void write(long line, @Nullable String[] cells, Output out) {
        String cell = cells[column.index()];
        if (nullBranch >= 0 && column.isMissing(cell, isText)) {
            out.writeLong(nullBranch);
        } else if (type.getType() == Schema.Type.STRING) {
            tagged(out).writeString(Strings.nullToEmpty(cell));
        } else if (cell == null) {
            throw column.refuse(line, "empty, but its type does not allow null");
        } else if (!write(cell, out)) {
            throw column.refuse(line, DataFile.quote(cell) + ", which is not " + wanted());
        }
    }

    private String wanted() {
        String wanted = "of the type " + Types.describe(type);
        if (scalar != null && scalar.isTemporal()) {
            return wanted + "; --date-format names another spelling, and --na-values a missing value";
        }
        return type.getType() == Schema.Type.ENUM ? "one of " + String.join(", ", type.getEnumSymbols()) : wanted;
    }

    private Output tagged(Output out) {
        return isUnion ? out.writeLong(nullBranch == 0 ? 1 : 0) : out;
    }

    private boolean write(String cell, Output out) {
        if (scalar == null) {
            return writeJson(cell, out) || writeJson(TextNode.valueOf(cell).toString(), out);
        }
        return switch (scalar.kind()) {
            case NUMBER -> writeNumber(column.number(cell), out);
            case BOOLEAN -> writeBoolean(Ascii.toLowerCase(cell.strip()), out);
            case DATE, INSTANT, LOCAL_TIMESTAMP, TIME_OF_DAY -> writeTime(scalar, cell, out);
            case TEXT, BYTES -> writeJson(TextNode.valueOf(cell).toString(), out);
        };
    }

    private boolean writeBoolean(String text, Output out) {
        boolean isTrue = text.equals("true") || text.equals("1");
        tagged(out).writeByte(isTrue ? 1 : 0);
        return isTrue || text.equals("false") || text.equals("0");
    }

    private boolean writeNumber(@Nullable String plain, Output out) {
        if (plain == null) {
            return false;
        }
        switch (type.getType()) {
            case DOUBLE -> tagged(out).writeDouble(Double.parseDouble(plain));
            case FLOAT -> {
                float value = Float.parseFloat(plain);
                tagged(out).writeFloat(value);
                return Float.isFinite(value) || Numbers.isInfinite(plain);
            }
            case INT, LONG -> {
                Long whole = Longs.tryParse(plain);
                try {
                    return writeWhole(whole != null ? whole : new BigDecimal(plain).longValueExact(), out);
                } catch (ArithmeticException | NumberFormatException notWhole) {
                    return false;
                }
            }
            default -> {
                return !Numbers.isInfinite(plain) && writeJson(new BigDecimal(plain).toPlainString(), out);
            }
        }
        return true;
    }

    private boolean writeWhole(long value, Output out) {
        tagged(out).writeLong(value);
        return type.getType() == Schema.Type.LONG || value == (int) value;
    }

    /** Takes a date or a time, or a count of the type's own ticks. Digits that the type cannot keep are refused. */
    private boolean writeTime(Scalar time, String cell, Output out) {
        boolean ofDay = time.kind() == Scalar.Kind.TIME_OF_DAY;
        Dates.Moment moment = column.moment(ofDay ? "1970-01-01 " + cell.strip() : cell);
        if (moment == null) {
            Long ticks = Longs.tryParse(cell.strip());
            return ticks != null && time.kind() != Scalar.Kind.DATE && writeWhole(ticks, out);
        }
        try {
            long ticks = ticksOf(moment, time);
            return moment.local().toLocalTime().toNanoOfDay() % time.nanos() == 0 && writeWhole(ticks, out);
        } catch (ArithmeticException outOfRange) {
            return false;
        }
    }

    private static long ticksOf(Dates.Moment moment, Scalar time) {
        if (time.kind() == Scalar.Kind.DATE) {
            return moment.local().toLocalDate().toEpochDay();
        }
        Instant instant = time.kind() == Scalar.Kind.INSTANT
                ? moment.instant()
                : moment.local().toInstant(ZoneOffset.UTC);
        return Math.addExact(
                Math.multiplyExact(instant.getEpochSecond(), Scalar.NANOS_PER_SECOND / time.nanos()),
                instant.getNano() / time.nanos());
    }

    private boolean writeJson(String value, Output out) {
        byte[] json = value.getBytes(UTF_8);
        int size = out.size();
        try {
            fromJson.decode(json, 0, json.length, out);
            return true;
        } catch (BadRecord e) {
            out.truncate(size);
            return false;
        }
    }
}
