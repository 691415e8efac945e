package dev.kmerge.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.math.LongMath;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Scalar;
import dev.kmerge.codec.Scalar.Kind;
import dev.kmerge.codec.Types;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** A shared key column of a right or outer join is filled from either side, so its type must hold both sides' values. */
final class CommonType {
    private static final int LONG_DIGITS = 19;

    private CommonType() {}

    static Schema of(Schema left, Schema right) {
        Schema common = ofValues(Types.withoutNull(left), Types.withoutNull(right));
        if (Types.nullBranch(left) >= 0 && common.equals(Types.withoutNull(left))) {
            return left;
        }
        return Types.nullBranch(left) >= 0 || Types.nullBranch(right) >= 0 ? Types.nullable(common) : common;
    }

    private static Schema ofValues(Schema left, Schema right) {
        Scalar ours = Scalar.of(left);
        Scalar theirs = Scalar.of(right);
        if (ours == null || theirs == null || left.equals(right)) {
            return left;
        }
        if (ours.kind() != theirs.kind() || ours.kind() == Kind.TEXT) {
            return Schema.create(Schema.Type.STRING);
        }
        if (ours.kind() == Kind.BYTES) {
            return Schema.create(Schema.Type.BYTES);
        }
        if (ours.kind() != Kind.NUMBER) {
            return ours.nanos() <= theirs.nanos() ? left : right;
        }
        if (ours.isWhole() && theirs.isWhole()) {
            return Schema.create(Schema.Type.LONG);
        }
        if (isBinaryFraction(ours) || isBinaryFraction(theirs)) {
            return Schema.create(Schema.Type.DOUBLE);
        }
        int scale = Math.max(ours.scale(), theirs.scale());
        return LogicalTypes.decimal(Math.max(wholeDigits(ours), wholeDigits(theirs)) + scale, scale)
                .addToSchema(Schema.create(Schema.Type.BYTES));
    }

    private static boolean isBinaryFraction(Scalar number) {
        return !number.isWhole() && number.scale() < 0;
    }

    private static int wholeDigits(Scalar number) {
        return number.isWhole()
                ? LONG_DIGITS
                : ((LogicalTypes.Decimal) LogicalTypes.fromSchema(number.schema())).getPrecision() - number.scale();
    }

    /** Rewrites a value of one type in a common type that {@link #of} chose for it. */
    static BiConsumer<Input, Output> converter(Schema from, Schema to) {
        Scalar source = requireNonNull(Scalar.of(from));
        Scalar target = requireNonNull(Scalar.of(to));
        if (target.isWhole()) {
            long factor = target.isTemporal() ? source.nanos() / target.nanos() : 1;
            return (in, out) -> out.writeLong(LongMath.saturatedMultiply(in.readLong(), factor));
        }
        return switch (target.kind()) {
            case NUMBER ->
                target.scale() < 0
                        ? (in, out) -> out.writeDouble(((Number) source.read(in)).doubleValue())
                        : (in, out) ->
                                out.writeBytes(new BigDecimal(source.read(in).toString())
                                        .setScale(target.scale(), RoundingMode.UNNECESSARY)
                                        .unscaledValue()
                                        .toByteArray());
            default ->
                (in, out) -> out.writeBytes(requireNonNullElse(KeyBytes.of(source.read(in), Set.of()), new byte[0]));
        };
    }
}
