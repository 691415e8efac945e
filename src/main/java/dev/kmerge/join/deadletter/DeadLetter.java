package dev.kmerge.join.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Row;
import dev.kmerge.join.source.SourceRecord;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A record that could not be joined, and why: one event on the unmatched topic. */
public record DeadLetter(
        Reason reason, @Nullable String join, @Nullable String key, String detail, SourceRecord origin) {
    public static final Schema SCHEMA = loadSchema();

    /** How the detail starts where the stream has repeated a key. Letters outlive releases, so it must not change. */
    static final String REPEATED_READING = "The reading at ";

    private static final List<Reason> REASONS = List.of(Reason.values());
    private static final int LONGEST_CUT_TEXT = 200;

    private static Schema loadSchema() {
        try (InputStream in = DeadLetter.class.getResourceAsStream("/dev/kmerge/schemas/unmatched.avsc")) {
            return new Schema.Parser().parse(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The letter in a row of {@link #SCHEMA}, whose record had these headers. */
    public static DeadLetter read(Row row, List<SourceRecord.Header> headers) {
        Input in = new Input(row.bytes(), row.start());
        return new DeadLetter(
                REASONS.get(in.readInt()),
                in.readInt() == 0 ? null : in.readString(),
                in.readInt() == 0 ? null : in.readString(),
                in.readString(),
                new SourceRecord(
                        in.readString(),
                        in.readInt(),
                        in.readLong(),
                        in.readLong(),
                        in.readInt() == 0 ? null : in.readBytes(),
                        in.readInt() == 0 ? null : in.readBytes(),
                        headers));
    }

    /** Replaces what {@code out} holds with this letter as a row of {@link #SCHEMA}. */
    public Output write(Output out) {
        out.clear().writeLong(reason.ordinal());
        writeNullable(join == null ? null : join.getBytes(UTF_8), out);
        writeNullable(key == null ? null : key.getBytes(UTF_8), out);
        out.writeString(detail).writeString(origin.topic());
        out.writeLong(origin.partition()).writeLong(origin.offset()).writeLong(origin.timestamp());
        writeNullable(origin.key(), out);
        writeNullable(origin.value(), out);
        return out;
    }

    private static void writeNullable(byte @Nullable [] bytes, Output out) {
        if (bytes == null) {
            out.writeLong(0);
        } else {
            out.writeLong(1).writeBytes(bytes);
        }
    }

    /** Whether the stream has repeated the key, and not the table. */
    public boolean isOfRepeatedReading() {
        return reason == Reason.DUPLICATE_KEY && detail.startsWith(REPEATED_READING);
    }

    /**
     * Whether the output refused the reading's record key or timestamp, which all its rows have. No other bad record
     * has a key.
     */
    public boolean isOfAllRows() {
        return reason == Reason.BAD_RECORD && key != null;
    }

    /** For a topic that would refuse this letter: the same without the value or, next, without all else that is long. */
    public Optional<DeadLetter> smaller() {
        boolean hasValue = origin.value() != null;
        SourceRecord kept = new SourceRecord(
                origin.topic(),
                origin.partition(),
                origin.offset(),
                origin.timestamp(),
                hasValue ? origin.key() : null,
                null,
                hasValue ? origin.headers() : List.of());
        DeadLetter smaller = hasValue
                ? new DeadLetter(reason, join, key, detail, kept)
                : new DeadLetter(reason, join, key == null ? null : cut(key), cut(detail), kept);
        return smaller.equals(this) ? Optional.empty() : Optional.of(smaller);
    }

    /** Users' text at a length that suits a sentence. */
    public static String cut(String text) {
        return Ascii.truncate(text, LONGEST_CUT_TEXT, "...");
    }
}
