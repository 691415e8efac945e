package dev.kmerge.files.merge;

import com.google.common.base.Ascii;
import com.google.common.base.Enums;
import dev.kmerge.problem.Misuse;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One {@code --agg}: a function of the cells of one column. Missing cells are left out, as in pandas. */
record Aggregate(String column, Operation operation) {
    enum Operation {
        COUNT,
        SUM,
        MEAN,
        MIN,
        MAX;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Aggregate parse(String text) {
        int equals = text.lastIndexOf('=');
        Operation operation = Enums.getIfPresent(Operation.class, Ascii.toUpperCase(text.substring(equals + 1)))
                .orNull();
        if (equals < 1 || operation == null) {
            throw new Misuse("--agg takes a column and one of count, sum, mean, min and max, such as temp=mean, not '"
                    + text + "'.");
        }
        return new Aggregate(text.substring(0, equals), operation);
    }

    boolean adds() {
        return operation == Operation.SUM || operation == Operation.MEAN;
    }

    /** The aggregate of one group so far. Sums are exact, so their order does not matter. */
    final class Running {
        private long count;
        private BigDecimal sum = BigDecimal.ZERO;
        private double infinities;
        private @Nullable SortKey extreme;
        private @Nullable String extremeCell;

        void add(SortKey value, @Nullable String cell) {
            count++;
            if (adds()
                    && value.number().scale() < 0
                    && Double.isInfinite(value.number().doubleValue())) {
                infinities += value.number().doubleValue();
            } else if (adds()) {
                sum = sum.add(value.number());
            } else if (extreme == null
                    || Integer.signum(SortKey.ORDER.compare(value, extreme)) == (operation == Operation.MIN ? -1 : 1)) {
                extreme = value;
                extremeCell = cell;
            }
        }

        @Nullable
        String result() {
            if (infinities != 0) {
                return Double.isNaN(infinities) ? null : infinities > 0 ? "inf" : "-inf";
            }
            return switch (operation) {
                case COUNT -> Long.toString(count);
                case SUM -> sum.toPlainString();
                case MEAN ->
                    count == 0
                            ? null
                            : BigDecimal.valueOf(sum.divide(BigDecimal.valueOf(count), MathContext.DECIMAL128)
                                            .doubleValue())
                                    .toPlainString();
                case MIN, MAX -> extremeCell;
            };
        }
    }
}
