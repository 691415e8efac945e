package dev.kmerge.plan;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.google.common.primitives.Doubles;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.Scalar;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Reads one side's key from a row, as bytes that are equal exactly where the keys are. */
public final class KeyReader {
    private final KeyPart[] parts;

    KeyReader(List<? extends KeyPart> parts) {
        this.parts = parts.toArray(KeyPart[]::new);
    }

    /** Whether there is no key, so that every row has the same empty one. */
    public boolean isEmpty() {
        return parts.length == 0;
    }

    /** Null where any part of the key is null. */
    public byte @Nullable [] read(Row row) {
        if (parts.length == 1) {
            return parts[0].read(row);
        }
        Output key = new Output(32);
        for (KeyPart part : parts) {
            byte[] bytes = part.read(row);
            if (bytes == null) {
                return null;
            }
            key.writeBytes(bytes);
        }
        return key.toArray();
    }

    /** A key for people to read: several parts as a JSON array, and null where there is no key. */
    public @Nullable String text(byte[] key) {
        if (parts.length <= 1) {
            return isEmpty() ? null : KeyBytes.text(key, parts[0].kind());
        }
        StringJoiner array = new StringJoiner(",", "[", "]");
        Input in = new Input(key, 0);
        for (KeyPart part : parts) {
            String text = KeyBytes.text(in.readBytes(), part.kind());
            boolean isBare = part.kind() == Scalar.Kind.BOOLEAN
                    || (part.kind() == Scalar.Kind.NUMBER && Doubles.tryParse(text) != null && !text.endsWith("y"));
            array.add(
                    isBare
                            ? text
                            : '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"');
        }
        return array.toString();
    }

    public List<Scalar.Kind> kinds() {
        return Arrays.stream(parts).map(KeyPart::kind).toList();
    }
}
