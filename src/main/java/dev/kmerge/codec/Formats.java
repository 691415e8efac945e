package dev.kmerge.codec;

import static java.util.Objects.requireNonNull;

import dev.kmerge.problem.Misuse;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.Sink;
import dev.kmerge.spec.Source;
import java.util.Map;

/** Makes the decoder of each source and the encoder of each sink. */
public final class Formats {
    private final Shapes shapes = new Shapes();

    /** Formats for a cluster with these client properties, among them the registry's. */
    public Formats(Map<String, String> properties) {}

    public Shapes shapes() {
        return shapes;
    }

    /** The shape of the source's rows: its own schema or the registry's latest, with the key column if it has one. */
    public Shape shapeOf(Source source) {
        return shapes.of(requireNonNull(source.schema()));
    }

    public RowDecoder decoder(Source source) {
        requireAvro(source.format());
        Shape shape = shapeOf(source);
        return (key, value) -> value == null ? null : shape.check(value, 0);
    }

    public RowEncoder encoder(Sink sink) {
        requireAvro(sink.format());
        return (shape, avro) -> avro.toArray();
    }

    private static void requireAvro(Format format) {
        if (format != Format.AVRO) {
            throw new Misuse("The format " + format + " is not supported.");
        }
    }
}
