package dev.kmerge.codec;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Reads each record of a topic with the schema of its own stretch. Producers and the job do not change schemas at the
 * same offset, so a record that this one cannot read is tried with the later ones, and then with the earlier.
 */
final class HistoryDecoder implements RowDecoder {
    /** @param evolution makes today's row of one that {@code decoder} gave */
    record Stretch(WriterSchema written, RowDecoder decoder, UnaryOperator<Row> evolution) {}

    private final List<Stretch> stretches;
    private Stretch last;

    /** The stretches are in order, and the last is today's, which covers all that is left. */
    HistoryDecoder(List<Stretch> stretches) {
        this.stretches = stretches;
        last = stretches.getLast();
    }

    @Override
    public @Nullable Row decode(byte @Nullable [] key, byte @Nullable [] value) {
        return decode(0, Long.MAX_VALUE, key, value);
    }

    @Override
    public @Nullable Row decode(int partition, long offset, byte @Nullable [] key, byte @Nullable [] value) {
        int count = stretches.size();
        int own = 0;
        while (!stretches.get(own).written().covers(partition, offset)) {
            own++;
        }
        BadRecord todays = null;
        for (int i = own; i < own + count; i++) {
            last = stretches.get(i < count ? i : own - 1 - (i - count));
            try {
                return evolved(last.decoder().decode(key, value));
            } catch (BadRecord e) {
                todays = i == count - 1 ? e : todays;
            }
        }
        throw requireNonNull(todays);
    }

    @Override
    public @Nullable Row deleted(byte @Nullable [] key, byte @Nullable [] value) {
        return evolved(last.decoder().deleted(key, value));
    }

    private @Nullable Row evolved(@Nullable Row row) {
        return row == null ? null : last.evolution().apply(row);
    }

    @Override
    public byte[] identity(byte[] key) {
        return stretches.getLast().decoder().identity(key);
    }
}
