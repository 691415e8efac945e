package dev.kmerge.plan;

import com.google.common.math.LongMath;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.PerRowSchema;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.Scalar;
import dev.kmerge.codec.Scalar.Kind;
import dev.kmerge.codec.Types;
import dev.kmerge.spec.AsOf;
import dev.kmerge.spec.AsOf.Span;
import dev.kmerge.spec.Durations;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The time columns of an as-of join, as longs that sort as the times do. Whole numbers stand for themselves, dates and
 * times count the finer side's ticks, and fractions are the bits of a double.
 */
public final class TimeAxis {
    private record Located(ColumnPath column, Scalar scalar) {}

    private final boolean isFractional;
    private final long tickNanos;
    private final PerRowSchema<Located> left;
    private final PerRowSchema<Located> right;

    TimeAxis(AsOf asOf, RowSchema leftRowSchema, String leftSide, RowSchema rightRowSchema, String rightSide) {
        Scalar ours = ColumnPath.find(leftRowSchema, asOf.leftOn(), leftSide).scalar("a time");
        Scalar theirs =
                ColumnPath.find(rightRowSchema, asOf.rightOn(), rightSide).scalar("a time");
        boolean isDateAndTimestamp = ours.isTemporal()
                && theirs.isTemporal()
                && (ours.kind() == Kind.DATE || theirs.kind() == Kind.DATE)
                && ours.kind() != Kind.TIME_OF_DAY
                && theirs.kind() != Kind.TIME_OF_DAY;
        if ((ours.kind() != theirs.kind() && !isDateAndTimestamp)
                || (!ours.isTemporal() && ours.kind() != Kind.NUMBER)) {
            throw new SchemaMismatch(
                    "merge_asof needs numbers, dates or timestamps of one kind on both sides, but '%s' is %s and '%s' is %s."
                            .formatted(
                                    asOf.leftOn(),
                                    Types.describe(ours.schema()),
                                    asOf.rightOn(),
                                    Types.describe(theirs.schema())));
        }
        isFractional = !ours.isWhole() || !theirs.isWhole();
        tickNanos = Math.min(ours.nanos(), theirs.nanos());
        left = new PerRowSchema<>(rowSchema -> locate(rowSchema, asOf.leftOn(), leftSide, ours));
        right = new PerRowSchema<>(rowSchema -> locate(rowSchema, asOf.rightOn(), rightSide, theirs));
    }

    private Located locate(RowSchema rowSchema, String name, String side, Scalar declared) {
        return SchemaMismatch.blamingTheRecord(() -> {
            ColumnPath column = ColumnPath.find(rowSchema, name, side);
            Scalar scalar = column.scalar("a time");
            if (scalar.kind() != declared.kind() || scalar.nanos() < tickNanos || !(isFractional || scalar.isWhole())) {
                throw new SchemaMismatch("the time '" + name + "' is " + Types.describe(column.type()) + " in it");
            }
            return new Located(column, scalar);
        });
    }

    /** Says what is wrong with the span given under {@code key}, if anything is. */
    Optional<String> check(String key, @Nullable Span span) {
        if (span == null
                || span.isDuration() == (tickNanos > 0)
                || span.amount().signum() == 0) {
            return Optional.empty();
        }
        return Optional.of(
                span.isDuration()
                        ? "'" + key + "' is a duration, but the time column holds plain numbers; give a number."
                        : "'" + key + "' needs a unit, such as " + Durations.EXAMPLES
                                + ", since the time column holds dates or times.");
    }

    /** A reading's time; empty where it is null. */
    public OptionalLong ofLeft(Row row) {
        return read(left.get(row.rowSchema()), row);
    }

    /** A table row's time; empty where it is null. */
    public OptionalLong ofRight(Row row) {
        return read(right.get(row.rowSchema()), row);
    }

    private OptionalLong read(Located time, Row row) {
        Input in = time.column().seek(row);
        if (in == null) {
            return OptionalLong.empty();
        }
        if (isFractional) {
            double number = ((Number) time.scalar().read(in)).doubleValue();
            return Double.isNaN(number) ? OptionalLong.empty() : OptionalLong.of(point(number));
        }
        long ticks = in.readLong();
        return OptionalLong.of(
                time.scalar().nanos() == tickNanos
                        ? ticks
                        : LongMath.saturatedMultiply(ticks, time.scalar().nanos() / tickNanos));
    }

    /** A span in the form that {@link #distance} gives, to compare with it. */
    public long length(Span span) {
        if (isFractional) {
            return point(span.amount().doubleValue());
        }
        BigDecimal ticks = span.amount().divide(BigDecimal.valueOf(Math.max(tickNanos, 1)), 0, RoundingMode.FLOOR);
        return ticks.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue();
    }

    /** How far apart two times are, as a long that sorts as distances do. */
    public long distance(long a, long b) {
        if (isFractional) {
            return a == b ? 0 : point(Math.abs(number(a) - number(b)));
        }
        return LongMath.saturatedSubtract(Math.max(a, b), Math.min(a, b));
    }

    /** The time that lies a {@link #length} before another. */
    public long before(long time, long length) {
        return isFractional ? point(number(time) - number(length)) : LongMath.saturatedSubtract(time, length);
    }

    /** What stored times depend on. */
    public String unit() {
        return isFractional ? "fraction" : tickNanos == 0 ? "whole" : tickNanos + "ns";
    }

    private static long point(double number) {
        return flipIfNegative(Double.doubleToLongBits(number + 0.0)); // adding zero turns -0.0 into 0.0
    }

    private static double number(long point) {
        return Double.longBitsToDouble(flipIfNegative(point));
    }

    private static long flipIfNegative(long bits) {
        return bits ^ (bits >> 63 & Long.MAX_VALUE);
    }
}
