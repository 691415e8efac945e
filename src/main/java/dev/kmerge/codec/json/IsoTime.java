package dev.kmerge.codec.json;

import dev.kmerge.codec.Output;
import dev.kmerge.codec.Scalar;
import java.time.DateTimeException;
import java.time.LocalDate;

/**
 * Dates and times in ISO 8601, read and written in place. A spelling packs into one int what the value does not tell:
 * the digits of the second, the space or T, and the offset.
 */
final class IsoTime {
    private static final int TEXT = 1;
    private static final int SPACE = 1 << 1;
    private static final int NO_SECONDS = 1 << 2;
    private static final int ZULU = 1 << 3;
    private static final int EAST = 1 << 4;
    private static final int WEST = 1 << 5;
    private static final int OFFSET_COLON = 1 << 6;
    private static final int OFFSET_MINUTES = 1 << 7;
    private static final int DIGITS_SHIFT = 8;
    private static final int OFFSET_SHIFT = 12;

    private static final int SECONDS_PER_DAY = 86_400;
    private static final long FIRST_DAY = LocalDate.of(0, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

    private byte[] text = {};
    private int at;
    private int end;
    private int spelling;
    private int nanos;

    /** The spelling of a time that did not come as text. */
    static int usualSpelling(Scalar type) {
        return type.kind() == Scalar.Kind.INSTANT ? TEXT | ZULU : TEXT;
    }

    /** The spelling of the text that was read last. */
    int spelling() {
        return spelling;
    }

    /**
     * The string that was read last, in the type's ticks. An instant without an offset is in UTC.
     *
     * @throws DateTimeException where it is no such time, or is finer than a tick
     * @throws ArithmeticException where a long cannot count that far
     */
    long read(JsonScanner in, Scalar type) {
        text = in.text;
        at = in.textFrom;
        end = in.textTo;
        spelling = TEXT;
        nanos = 0;
        long day = type.kind() == Scalar.Kind.TIME_OF_DAY ? 0 : readDate();
        if (type.kind() == Scalar.Kind.DATE) {
            require(at == end);
            return day;
        }
        if (type.kind() != Scalar.Kind.TIME_OF_DAY && !take('T')) {
            require(take(' '));
            spelling |= SPACE;
        }
        long second = day * SECONDS_PER_DAY + readClock();
        if (type.kind() == Scalar.Kind.INSTANT) {
            readOffset();
        }
        require(at == end && nanos % type.nanos() == 0);
        second -= offsetSeconds(spelling);
        long perSecond = Scalar.NANOS_PER_SECOND / type.nanos();
        // Before 1970 the whole second alone may be out of a long's range while the time is not.
        int borrowed = second < 0 ? 1 : 0;
        return Math.addExact(
                Math.multiplyExact(second + borrowed, perSecond), nanos / type.nanos() - borrowed * perSecond);
    }

    private long readDate() {
        int year = readDigits(4, 9999);
        require(take('-'));
        int month = readDigits(2, 12);
        require(take('-'));
        return LocalDate.of(year, month, readDigits(2, 31)).toEpochDay();
    }

    private int readClock() {
        int hour = readDigits(2, 23);
        require(take(':'));
        int second = 3600 * hour + 60 * readDigits(2, 59);
        if (!take(':')) {
            spelling |= NO_SECONDS;
            return second;
        }
        second += readDigits(2, 59);
        if (take('.')) {
            int count = 0;
            do {
                nanos = 10 * nanos + readDigits(1, 9);
                count++;
            } while (count < 9 && at < end && text[at] >= '0' && text[at] <= '9');
            nanos *= (int) JsonNumber.TENS[9 - count];
            spelling |= count << DIGITS_SHIFT;
        }
        return second;
    }

    private void readOffset() {
        spelling |= take('Z') ? ZULU : take('+') ? EAST : take('-') ? WEST : 0;
        if ((spelling & (EAST | WEST)) != 0) {
            int minutes = 60 * readDigits(2, 23);
            if (at < end) {
                spelling |= take(':') ? OFFSET_COLON | OFFSET_MINUTES : OFFSET_MINUTES;
                minutes += readDigits(2, 59);
            }
            spelling |= minutes << OFFSET_SHIFT;
        }
    }

    private int readDigits(int count, int most) {
        require(count <= end - at);
        int value = 0;
        for (int i = 0; i < count; i++, at++) {
            require(text[at] >= '0' && text[at] <= '9');
            value = 10 * value + text[at] - '0';
        }
        require(value <= most);
        return value;
    }

    private boolean take(char wanted) {
        boolean found = at < end && text[at] == wanted;
        at += found ? 1 : 0;
        return found;
    }

    private static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw new DateTimeException("not ISO 8601");
        }
    }

    private static int offsetSeconds(int spelling) {
        return (spelling >> OFFSET_SHIFT) * ((spelling & WEST) != 0 ? -60 : 60);
    }

    /** Writes a JSON string, with more digits than the spelling has if it must; a number outside the years 0 to 9999. */
    static void write(long ticks, Scalar type, int spelling, Output json) {
        boolean hasDate = type.kind() != Scalar.Kind.TIME_OF_DAY;
        boolean hasClock = type.kind() != Scalar.Kind.DATE;
        long perSecond = hasClock ? Scalar.NANOS_PER_SECOND / type.nanos() : 1;
        long second = hasClock ? Math.floorDiv(ticks, perSecond) + offsetSeconds(spelling) : ticks * SECONDS_PER_DAY;
        long day = Math.floorDiv(second, SECONDS_PER_DAY);
        if (hasDate ? day < FIRST_DAY || day > LAST_DAY : day != 0) {
            JsonText.writeLong(ticks, json);
            return;
        }
        json.writeByte('"');
        if (hasDate) {
            LocalDate date = LocalDate.ofEpochDay(day);
            JsonText.writeDigits(date.getYear(), 4, json);
            JsonText.writeDigits(date.getMonthValue(), 2, json.writeByte('-'));
            JsonText.writeDigits(date.getDayOfMonth(), 2, json.writeByte('-'));
        }
        if (hasClock) {
            if (hasDate) {
                json.writeByte((spelling & SPACE) != 0 ? ' ' : 'T');
            }
            long nanos = Math.floorMod(ticks, perSecond) * type.nanos();
            writeClock(Math.floorMod(second, SECONDS_PER_DAY), nanos, spelling, json);
            writeOffset(spelling, json);
        }
        json.writeByte('"');
    }

    private static void writeClock(int second, long nanos, int spelling, Output json) {
        JsonText.writeDigits(second / 3600, 2, json);
        JsonText.writeDigits(second / 60 % 60, 2, json.writeByte(':'));
        if ((spelling & NO_SECONDS) == 0 || second % 60 != 0 || nanos != 0) {
            JsonText.writeDigits(second % 60, 2, json.writeByte(':'));
        }
        int count = Math.min(spelling >> DIGITS_SHIFT & 0xf, 9);
        while (nanos % JsonNumber.TENS[9 - count] != 0) {
            count += 3 - count % 3;
        }
        if (count > 0) {
            JsonText.writeDigits(nanos / JsonNumber.TENS[9 - count], count, json.writeByte('.'));
        }
    }

    private static void writeOffset(int spelling, Output json) {
        if ((spelling & ZULU) != 0) {
            json.writeByte('Z');
        } else if ((spelling & (EAST | WEST)) != 0) {
            int minutes = spelling >> OFFSET_SHIFT;
            JsonText.writeDigits(minutes / 60, 2, json.writeByte((spelling & EAST) != 0 ? '+' : '-'));
            if ((spelling & OFFSET_COLON) != 0) {
                json.writeByte(':');
            }
            if ((spelling & OFFSET_MINUTES) != 0) {
                JsonText.writeDigits(minutes % 60, 2, json);
            }
        }
    }
}
