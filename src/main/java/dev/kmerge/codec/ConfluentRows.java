package dev.kmerge.codec;

import dev.kmerge.codec.registry.Registry;
import dev.kmerge.spec.Source.Envelope;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads framed values, each by the schema that it names. */
final class ConfluentRows implements RowDecoder {
    private final PerSchemaId<AvroRows> versions;

    ConfluentRows(Registry registry, RowSchemas rowSchemas, Envelope envelope, @Nullable RowSchema reader) {
        versions = new PerSchemaId<>(registry, writer -> {
            if (writer.getType() != Schema.Type.RECORD) {
                throw new BadRecord("its schema describes " + writer.getType().getName() + ", not a record");
            }
            return new AvroRows(rowSchemas, writer, Frame.SIZE, envelope, reader);
        });
    }

    @Override
    public @Nullable Row decode(byte @Nullable [] key, byte @Nullable [] value) {
        return value == null ? null : versions.of(value).decode(key, value);
    }

    @Override
    public @Nullable Row deleted(byte @Nullable [] key, byte @Nullable [] value) {
        return value == null ? null : versions.of(value).deleted(key, value);
    }
}
