package dev.kmerge.plan;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.PerShape;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.Scalar;
import dev.kmerge.codec.Shape;
import dev.kmerge.codec.Types;
import dev.kmerge.spec.Join.Normalize;
import java.util.Set;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** A key part that is a column. Its place is worked out for each shape that rows come in. */
final class ColumnKey implements KeyPart {
    private record Located(Column column, Scalar scalar, boolean isVerbatim) {}

    private final Set<Normalize> normalize;
    private final Scalar declared;
    private final PerShape<Located> located;

    ColumnKey(Shape shape, String name, String side, Set<Normalize> normalize) {
        this.normalize = normalize;
        this.declared = Column.find(shape, name, side).scalar("a key");
        this.located = new PerShape<>(other -> Unfit.blamingTheRecord(() -> locate(Column.find(other, name, side))));
    }

    private Located locate(Column column) {
        Scalar scalar = column.scalar("a key");
        if (scalar.kind() != declared.kind()) {
            throw new Unfit("the key '" + column.name() + "' is " + Types.describe(column.type()) + " in it");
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
        Located key = located.get(row.shape());
        Input in = key.column().seek(row);
        if (in == null) {
            return null;
        }
        return key.isVerbatim() ? in.readBytes() : KeyBytes.of(key.scalar().read(in), normalize);
    }
}
