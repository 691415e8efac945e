package dev.kmerge.codec.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import java.util.stream.IntStream;

/** Writes JSON's numbers and strings into a buffer. */
final class JsonText {
    private static final int LONGEST_LONG = 20;
    private static final byte[][] ESCAPES = IntStream.rangeClosed(0, '\\')
            .mapToObj(c -> new String(JsonStringEncoder.getInstance().quoteAsString(Character.toString(c))))
            .map(escape -> escape.getBytes(US_ASCII))
            .toArray(byte[][]::new);

    private JsonText() {}

    static void writeLong(long value, Output json) {
        int start = json.extend(LONGEST_LONG);
        json.truncate(NumberOutput.outputLong(value, json.bytes(), start));
    }

    /** The last {@code count} digits of a number that is not negative. */
    static void writeDigits(long value, int count, Output json) {
        int start = json.extend(count);
        byte[] bytes = json.bytes();
        long rest = value;
        for (int i = start + count - 1; i >= start; i--, rest /= 10) {
            bytes[i] = (byte) ('0' + rest % 10);
        }
    }

    // No two decimals of up to 15 digits are the same double, so one that reads back right is the shortest.
    static void writeDouble(double value, Output json) {
        long scaled = (long) Math.rint(value * 1e6);
        if (scaled != 0 && Math.abs(value) < 1e9 && scaled / 1e6 == value) {
            writeMillionths(scaled, json);
        } else {
            writeFloating(NumberOutput.toString(value, true), Double.isFinite(value), json);
        }
    }

    // The same holds for floats and 6 digits.
    static void writeFloat(float value, Output json) {
        long scaled = (long) Math.rint(value * 1e3);
        if (scaled != 0 && Math.abs(value) < 1e3 && scaled / 1e3f == value) {
            writeMillionths(scaled * 1000, json);
        } else {
            writeFloating(NumberOutput.toString(value, true), Float.isFinite(value), json);
        }
    }

    private static void writeMillionths(long scaled, Output json) {
        if (scaled < 0) {
            json.writeByte('-');
        }
        long size = Math.abs(scaled);
        writeLong(size / 1_000_000, json);
        json.writeByte('.');
        int rest = (int) (size % 1_000_000);
        do {
            json.writeByte('0' + rest / 100_000);
            rest = rest % 100_000 * 10;
        } while (rest != 0);
    }

    private static void writeFloating(String text, boolean finite, Output json) {
        writeAscii(text, !finite, json);
    }

    /** Text that needs no escapes. */
    static void writeAscii(String text, boolean quoted, Output json) {
        json.writeFixed((quoted ? '"' + text + '"' : text).getBytes(US_ASCII));
    }

    /** The Avro string that comes next. */
    static void writeString(Input avro, Output json) {
        int length = avro.readLength();
        int from = avro.skip(length);
        int to = from + length;
        byte[] text = avro.bytes();
        json.writeByte('"');
        for (int i = from; i < to; i++) {
            int next = text[i] & 0xff;
            if (next < ' ' || next == '"' || next == '\\') {
                json.writeFixed(text, from, i).writeFixed(ESCAPES[next]);
                from = i + 1;
            }
        }
        json.writeFixed(text, from, to).writeByte('"');
    }
}
