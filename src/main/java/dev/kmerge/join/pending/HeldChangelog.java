package dev.kmerge.join.pending;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Recovers the waiting readings of one task from its store's changelog, which is read twice: once to {@link #note} what
 * is still there, and once to {@link #take} it, oldest first.
 */
public final class HeldChangelog {
    /** A pack that is still stored: where the changelog has it, and which of its readings have left. */
    private record Kept(long offset, BitSet gone) {}

    private final Map<ByteBuffer, Kept> packs = new HashMap<>();

    public void note(long offset, byte[] key, byte @Nullable [] value) {
        if (key[1] == HeldReadings.PACK) {
            packs.compute(ByteBuffer.wrap(key), (_, old) -> value == null ? null : new Kept(offset, new BitSet()));
        } else if (key[1] == HeldReadings.GONE && value != null) {
            byte[] pack = key.clone();
            pack[1] = HeldReadings.PACK;
            packs.computeIfPresent(
                    ByteBuffer.wrap(pack), (_, kept) -> new Kept(kept.offset(), HeldReadings.goneIn(value)));
        }
    }

    /** The readings in this entry of the changelog that still wait. */
    public List<PendingRecord> take(long offset, byte[] key, byte @Nullable [] value) {
        Kept kept = packs.get(ByteBuffer.wrap(key));
        if (kept == null || kept.offset() != offset || value == null) {
            return List.of();
        }
        List<PendingRecord> pendingRecords = HeldReadings.pendingRecordsIn(value);
        return IntStream.range(0, pendingRecords.size())
                .filter(i -> !kept.gone().get(i))
                .mapToObj(pendingRecords::get)
                .toList();
    }
}
