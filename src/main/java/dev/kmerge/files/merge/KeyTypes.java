package dev.kmerge.files.merge;

import dev.kmerge.files.infer.FileColumn;
import dev.kmerge.files.read.DataFile;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.AsOf;
import dev.kmerge.spec.Join;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** Chooses the types under which two files' key columns are compared. */
final class KeyTypes {
    private static final int WIDE_PRECISION = 350;
    private static final int WIDE_SCALE = 30;

    private KeyTypes() {}

    /** Types the join's keys and times on both sides. */
    static void assign(Join join, FileSide left, FileSide right, Consumer<String> notes) {
        AsOf asOf = join.asOf();
        if (asOf != null) {
            FileColumn ours = left.column(asOf.leftOn());
            FileColumn theirs = right.column(asOf.rightOn());
            for (FileColumn time : List.of(ours, theirs)) {
                Optional<String> stray = time.whyText();
                if (stray.isPresent()) {
                    throw new Failure(
                            stray.get() + " merge-asof needs numbers or dates; --date-format names a spelling.");
                }
            }
            AsOf.Span tolerance = asOf.tolerance();
            boolean preferDates = tolerance == null || tolerance.isDuration();
            left.readAs(ours, of(ours, theirs, preferDates));
            right.readAs(theirs, of(theirs, ours, preferDates));
        }
        for (int i = 0; i < join.leftKeys().size(); i++) {
            FileColumn ours = left.column(join.leftKeys().get(i));
            FileColumn theirs = right.column(join.rightKeys().get(i));
            left.readAs(ours, of(ours, theirs, false));
            right.readAs(theirs, of(theirs, ours, false));
            warn(ours, theirs, notes);
            warn(theirs, ours, notes);
            if (isTyped(ours) && isTyped(theirs) && of(ours, theirs, false).getType() == Schema.Type.STRING) {
                notes.accept("Of the keys " + DataFile.quote(ours.name()) + " and " + DataFile.quote(theirs.name())
                        + ", one holds numbers and one dates, so they are compared as text.");
            }
        }
    }

    /** One stray cell makes both columns text, and 07005 no longer equals 7005. */
    private static void warn(FileColumn column, FileColumn other, Consumer<String> notes) {
        (isTyped(other) ? column.whyText() : column.surprise()).ifPresent(notes);
    }

    private static boolean isTyped(FileColumn column) {
        return !column.isEmpty() && (column.holdsNumbers() || column.holdsDates());
    }

    /** The type of {@code column} when it is compared with {@code other}. 20240131 is both a date and a number. */
    static Schema of(FileColumn column, FileColumn other, boolean preferDates) {
        boolean numbers = column.holdsNumbers() && other.holdsNumbers();
        if (column.holdsDates() && other.holdsDates() && (preferDates || !numbers)) {
            Schema own = column.dateType();
            return own.getType() == Schema.Type.INT ? other.dateType() : own;
        } else if (numbers && column.fitsLong()) {
            return Schema.create(Schema.Type.LONG);
        } else if (numbers) {
            return column.fitsDouble()
                    ? Schema.create(Schema.Type.DOUBLE)
                    : LogicalTypes.decimal(WIDE_PRECISION, WIDE_SCALE).addToSchema(Schema.create(Schema.Type.BYTES));
        }
        return Schema.create(
                column.holdsBooleans() && other.holdsBooleans() ? Schema.Type.BOOLEAN : Schema.Type.STRING);
    }
}
