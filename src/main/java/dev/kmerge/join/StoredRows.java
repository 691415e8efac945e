package dev.kmerge.join;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.PerShape;
import dev.kmerge.codec.Resolver;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.Shape;
import dev.kmerge.codec.Shapes;
import dev.kmerge.spec.Source;
import java.util.function.UnaryOperator;
import org.apache.avro.SchemaNormalization;
import org.jspecify.annotations.Nullable;

/** Reads one source's rows as they were stored, in today's schema where the source has one. */
public final class StoredRows {
    private final Shapes shapes;
    private final PerShape<UnaryOperator<Row>> updates;
    private @Nullable Shape last;

    /** For a source whose rows have the shape {@code today}, unless it has no schema of its own. */
    public StoredRows(Source source, Shape today, Shapes shapes) {
        this.shapes = shapes;
        String layout = SchemaNormalization.toParsingForm(today.schema());
        Resolver resolver = new Resolver(today);
        this.updates = new PerShape<>(shape -> source.schema() == null
                        || SchemaNormalization.toParsingForm(shape.schema()).equals(layout)
                ? row -> row
                : resolver::resolve);
    }

    Row row(long shapeId, byte[] bytes, int start) {
        if (last == null || last.id() != shapeId) {
            last = shapes.find(shapeId);
        }
        return updates.get(last).apply(last.trust(bytes, start));
    }

    /** The row in a value of the index. */
    Row tableRow(byte[] stored) {
        Input in = Stored.open(stored);
        Written.read(in);
        return row(in.readSortable(), stored, in.position());
    }

    /** The Avro bytes in a value of the index, in whatever schema they were stored. */
    public static byte[] bytesOf(byte[] stored) {
        Input in = Stored.open(stored);
        Written.read(in);
        in.readSortable();
        return in.readFixed(in.remaining());
    }
}
