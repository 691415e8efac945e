package dev.kmerge.plan;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.PerRowSchema;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.Scalar;
import dev.kmerge.codec.Types;
import dev.kmerge.spec.Join.Normalize;
import java.util.Set;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A key part that is a column. Its place is worked out for each row schema that rows come in. */
final class ColumnKey implements KeyPart {
    private record Located(ColumnPath column, Scalar scalar, boolean isVerbatim) {}

    private final Set<Normalize> normalize;
    private final Scalar declared;
    private final PerRowSchema<Located> located;

    ColumnKey(RowSchema rowSchema, String name, String side, Set<Normalize> normalize) {
        this.normalize = normalize;
        this.declared = ColumnPath.find(rowSchema, name, side).scalar("a key");
        this.located = new PerRowSchema<>(
                other -> SchemaMismatch.blamingTheRecord(() -> locate(ColumnPath.find(other, name, side))));
    }

    private Located locate(ColumnPath column) {
        Scalar scalar = column.scalar("a key");
        if (scalar.kind() != declared.kind()) {
            throw new SchemaMismatch("the key '" + column.name() + "' is " + Types.describe(column.type()) + " in it");
        }
        return new Located(column, scalar, column.type().getType() == Schema.Type.STRING && normalize.isEmpty());
    }

    Scalar scalar() {
        return declared;
    }

    @Override
    public Scalar.Kind kind() {
        return declared.kind();
    }

    @Override
    public byte @Nullable [] read(Row row) {
        Located key = located.get(row.rowSchema());
        Input in = key.column().seek(row);
        if (in == null) {
            return null;
        }
        return key.isVerbatim() ? in.readBytes() : KeyBytes.of(key.scalar().read(in), normalize);
    }
}
