package dev.kmerge.codec;

import dev.kmerge.codec.json.JsonKeys;
import dev.kmerge.codec.registry.Registry;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.Source;
import dev.kmerge.spec.Source.Envelope;
import dev.kmerge.spec.Source.KeyFormat;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Adds what all formats share: the identity of a key, and a word on the right format for a value in another. */
final class SourceDecoder implements RowDecoder {
    private final RowDecoder rows;
    private final Format format;
    private final @Nullable RowSchema declared;
    private final JsonKeys json = new JsonKeys();
    private final @Nullable PerSchemaId<AvroSkipper> framedKeys;
    private final boolean jsonKeys;

    /** @param declared the row schema of the source's schema file */
    SourceDecoder(RowDecoder rows, Source source, @Nullable RowSchema declared, Registry registry) {
        this.rows = rows;
        this.format = source.format();
        this.declared = declared;
        boolean stated = source.keyColumn() != null;
        boolean framed = stated ? source.keyFormat() == KeyFormat.AVRO_CONFLUENT : format == Format.AVRO_CONFLUENT;
        framedKeys = framed ? new PerSchemaId<>(registry, AvroSkipper::of) : null;
        jsonKeys = stated ? source.keyFormat() == KeyFormat.JSON : source.envelope() != Envelope.NONE;
    }

    @Override
    public @Nullable Row decode(byte @Nullable [] key, byte @Nullable [] value) {
        try {
            return rows.decode(key, value);
        } catch (BadRecord e) {
            Format likely = value == null ? format : likelyFormat(value);
            throw likely == format ? e : new BadRecord(e.cause() + "; it looks like 'format: " + likely + "'");
        }
    }

    private Format likelyFormat(byte[] value) {
        if (json.isObject(value)) {
            return Format.JSON;
        } else if (declared == null ? !Frame.begins(value) : fits(declared, value)) {
            return Format.AVRO;
        }
        // Ids are small numbers, so a second zero tells a frame from Avro that merely starts with a zero.
        return Frame.begins(value) && value[1] == 0 ? Format.AVRO_CONFLUENT : format;
    }

    private static boolean fits(RowSchema rowSchema, byte[] value) {
        try {
            rowSchema.check(value, 0);
            return true;
        } catch (BadRecord e) {
            return false;
        }
    }

    @Override
    public @Nullable Row deleted(byte @Nullable [] key, byte @Nullable [] value) {
        return rows.deleted(key, value);
    }

    @Override
    public byte[] identity(byte[] key) {
        if (framedKeys != null && Frame.begins(key) && isFramed(key, framedKeys)) {
            return Arrays.copyOfRange(key, Frame.SIZE, key.length);
        }
        return jsonKeys ? json.identity(key) : key;
    }

    /** A key that is a long starts with a zero too, so a frame must name a schema that the rest of it fits. */
    private static boolean isFramed(byte[] key, PerSchemaId<AvroSkipper> skippers) {
        try {
            Input in = new Input(key, Frame.SIZE);
            skippers.of(key).skip(in);
            return in.remaining() == 0;
        } catch (BadRecord e) {
            return false;
        }
    }
}
