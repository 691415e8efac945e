package dev.kmerge.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.kmerge.unmatched.report.UnmatchedKey;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;

/** Prints unmatched keys as one JSON array on one line. */
final class UnmatchedJson {
    private final JsonGenerator json;

    UnmatchedJson(PrintWriter out) {
        try {
            json = new JsonFactory().createGenerator(out);
            json.writeStartArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void add(UnmatchedKey key) {
        try {
            json.writeStartObject();
            json.writeStringField("join", key.join());
            json.writeStringField("key", key.key());
            json.writeStringField("reason", key.reason().toString());
            json.writeNumberField("count", key.count());
            json.writeStringField("first_seen", key.firstSeen().toString());
            json.writeStringField("last_seen", key.lastSeen().toString());
            json.writeStringField("suggestion", key.suggestion());
            json.writeBooleanField("resolvable", key.resolvable());
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void end() {
        try {
            json.writeEndArray();
            json.writeRaw('\n');
            json.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
