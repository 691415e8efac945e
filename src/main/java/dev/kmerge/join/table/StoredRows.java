package dev.kmerge.join.table;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.PerRowSchema;
import dev.kmerge.codec.Resolver;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.join.source.RecordPosition;
import dev.kmerge.join.store.StoredFormat;
import dev.kmerge.spec.Source;
import java.util.function.UnaryOperator;
import org.apache.avro.SchemaNormalization;
import org.jspecify.annotations.Nullable;

/** Reads one source's rows as they were stored, in today's schema where the source has one. */
public final class StoredRows {
    private final RowSchemas rowSchemas;
    private final PerRowSchema<UnaryOperator<Row>> updates;
    private @Nullable RowSchema last;

    /** For a source whose rows have the row schema {@code today}, unless it has no schema of its own. */
    public StoredRows(Source source, RowSchema today, RowSchemas rowSchemas) {
        this.rowSchemas = rowSchemas;
        String layout = SchemaNormalization.toParsingForm(today.schema());
        Resolver resolver = new Resolver(today);
        this.updates = new PerRowSchema<>(rowSchema -> source.schema() == null
                        || SchemaNormalization.toParsingForm(rowSchema.schema()).equals(layout)
                ? row -> row
                : resolver::resolve);
    }

    public Row row(long rowSchemaId, byte[] bytes, int start) {
        if (last == null || last.id() != rowSchemaId) {
            last = rowSchemas.find(rowSchemaId);
        }
        return updates.get(last).apply(last.trust(bytes, start));
    }

    /** The row in a value of the index. */
    public Row tableRow(byte[] stored) {
        Input in = StoredFormat.open(stored);
        RecordPosition.read(in);
        return row(in.readSortable(), stored, in.position());
    }

    /** The Avro bytes in a value of the index, in whatever schema they were stored. */
    public static byte[] bytesOf(byte[] stored) {
        Input in = StoredFormat.open(stored);
        RecordPosition.read(in);
        in.readSortable();
        return in.readFixed(in.remaining());
    }
}
