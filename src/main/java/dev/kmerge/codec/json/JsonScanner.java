package dev.kmerge.codec.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import dev.kmerge.codec.AvroSkipper;
import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Output;
import java.util.HexFormat;

/** A position in UTF-8 JSON. It refuses what RFC 8259 does, except the NaN and Infinity that Python writes. */
final class JsonScanner {
    static final int END = -1;

    private static final String ESCAPES = "\"\\/bfnrt";
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";

    final JsonNumber number = new JsonNumber();

    private final Output unescaped = new Output();
    private byte[] bytes = {};
    private int position;
    private int end;

    /** The string that was read last lies in {@code text}, from {@code textFrom} up to {@code textTo}. */
    byte[] text = {};

    int textFrom;
    int textTo;

    JsonScanner reset(byte[] json, int from, int to) {
        bytes = json;
        position = from;
        end = to;
        return this;
    }

    int position() {
        return position;
    }

    void moveTo(int earlier) {
        position = earlier;
    }

    /** The next byte that is not white space, or {@link #END}. */
    int peek() {
        for (; position < end; position++) {
            int next = bytes[position] & 0xff;
            if (next > ' ' || (next != ' ' && next != '\n' && next != '\r' && next != '\t')) {
                return next;
            }
        }
        return END;
    }

    /** Steps over the next byte if it is this one. */
    boolean take(char wanted) {
        if (peek() != wanted) {
            return false;
        }
        position++;
        return true;
    }

    void expect(char wanted) {
        if (!take(wanted)) {
            throw broken();
        }
    }

    /** Steps over these very bytes if they come next. */
    boolean take(byte[] wanted) {
        if (wanted.length > end - position) {
            return false;
        }
        for (int i = 0; i < wanted.length; i++) {
            if (bytes[position + i] != wanted[i]) {
                return false;
            }
        }
        position += wanted.length;
        return true;
    }

    void expectWord(String word) {
        for (int i = 0; i < word.length(); i++, position++) {
            if (position == end || bytes[position] != word.charAt(i)) {
                throw broken();
            }
        }
    }

    void expectEnd() {
        if (peek() != END) {
            throw new BadRecord("it goes on after the end of its JSON");
        }
    }

    /** Enters an object or an array, and says whether anything is in it. */
    boolean open(char opening, char closing, int depth) {
        if (depth > AvroSkipper.DEEPEST) {
            throw new BadRecord("it nests deeper than the limit of " + AvroSkipper.DEEPEST + " levels");
        }
        expect(opening);
        return !take(closing);
    }

    /** Steps to the next member or item, or out of its object or array where there is none. */
    boolean more(char closing) {
        if (take(',')) {
            return true;
        }
        expect(closing);
        return false;
    }

    void readName() {
        readString();
        expect(':');
    }

    void readString() {
        expect('"');
        int at = position;
        // Bytes outside ASCII are negative, so one comparison finds both them and control characters.
        while (at < end && bytes[at] != '"' && bytes[at] != '\\' && bytes[at] >= ' ') {
            at++;
        }
        if (at < end && bytes[at] == '"') {
            text = bytes;
            textFrom = position;
            textTo = at;
            position = at + 1;
        } else {
            readRareString();
        }
    }

    private void readRareString() {
        unescaped.clear();
        for (int next = nextInString(); next != '"'; next = nextInString()) {
            if (next != '\\') {
                unescaped.writeByte(next);
                continue;
            }
            int escape = nextInString();
            if (escape == 'u') {
                unescaped.writeFixed(Character.toString(readCodePoint()).getBytes(UTF_8));
            } else if (ESCAPES.indexOf(escape) >= 0) {
                unescaped.writeByte(ESCAPED.charAt(ESCAPES.indexOf(escape)));
            } else {
                throw broken();
            }
        }
        text = unescaped.bytes();
        textFrom = 0;
        textTo = unescaped.size();
        if (!Utf8.isWellFormed(text, 0, textTo)) {
            throw new BadRecord("its text is not UTF-8");
        }
    }

    private int nextInString() {
        if (position == end || (bytes[position] & 0xff) < ' ') {
            throw broken();
        }
        return bytes[position++] & 0xff;
    }

    private int readCodePoint() {
        char first = readHex();
        if (!Character.isSurrogate(first)) {
            return first;
        }
        char second = nextInString() == '\\' && nextInString() == 'u' ? readHex() : ' ';
        if (!Character.isSurrogatePair(first, second)) {
            throw new BadRecord("its text holds half of a surrogate pair");
        }
        return Character.toCodePoint(first, second);
    }

    private char readHex() {
        int value = 0;
        for (int i = 0; i < 4; i++) {
            int digit = nextInString();
            if (!HexFormat.isHexDigit(digit)) {
                throw broken();
            }
            value = value << 4 | HexFormat.fromHexDigit(digit);
        }
        return (char) value;
    }

    String string() {
        return new String(text, textFrom, textTo - textFrom, UTF_8);
    }

    void readNumber() {
        int after = number.scan(bytes, position, end);
        if (after < 0) {
            throw broken();
        }
        position = after;
    }

    /** Takes the string that was read last as {@link #number}, if all of it is one. */
    boolean stringIsNumber() {
        return number.scan(text, textFrom, textTo) == textTo;
    }

    /** Steps over a value, which is at this depth if it is an object or an array. */
    void skip(int depth) {
        switch (peek()) {
            case '"' -> readString();
            case 't' -> expectWord("true");
            case 'f' -> expectWord("false");
            case 'n' -> expectWord("null");
            case '{' -> {
                for (boolean more = open('{', '}', depth); more; more = more('}')) {
                    readName();
                    skip(depth + 1);
                }
            }
            case '[' -> {
                for (boolean more = open('[', ']', depth); more; more = more(']')) {
                    skip(depth + 1);
                }
            }
            default -> readNumber();
        }
    }

    /** The complaint about the value at {@code start}, which is not what was wanted. */
    BadRecord mismatch(int start, String wanted) {
        position = start;
        int first = peek();
        int from = position;
        String found = first == '{' ? "an object" : "an array";
        if (first != '{' && first != '[') {
            skip(0);
            found = Ascii.truncate(new String(bytes, from, Math.min(position - from, 200), UTF_8), 50, "...");
        }
        return new BadRecord(found + " is not " + wanted);
    }

    private BadRecord broken() {
        return new BadRecord(position >= end ? "its JSON ends too soon" : "it is not JSON at byte " + (position + 1));
    }
}
