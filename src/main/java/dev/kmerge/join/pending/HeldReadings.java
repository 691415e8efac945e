package dev.kmerge.join.pending;

import static java.util.Objects.requireNonNull;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.join.store.Pack;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.join.store.StoredFormat;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The readings that wait at one join, oldest first. They are stored in packs, each with a note of which have left; the
 * heap holds only the hashes of their keys.
 */
public final class HeldReadings {
    static final char PACK = 'h';
    static final char GONE = 'g';
    private static final int PACK_READINGS = 256;

    /** A stored pack: when it was held, the hash of each reading's key, and which readings have left. */
    private record Batch(long number, long heldAt, long[] hashes, BitSet gone) {}

    private final int join;
    private final SortedStore store;
    private final NavigableMap<Long, Batch> batches = new TreeMap<>();
    private final Long2IntOpenHashMap countByKey = new Long2IntOpenHashMap();
    private final PendingRecordPack open = new PendingRecordPack();
    private final LongArrayList openHashes = new LongArrayList();
    private long openedAt;
    private long nextNumber;
    private long size;

    @SuppressWarnings("UnusedVariable") // see TableRow.touch
    private int touched;

    // A sweep tries the readings of some keys again, oldest first. Keys that fall due meanwhile wait for the next.
    private LongSet due = new LongOpenHashSet();
    private LongSet swept = new LongOpenHashSet();
    private long sweepNumber;
    private int sweepIndex;

    public HeldReadings(int join, SortedStore store) {
        this.join = join;
        this.store = store;
        store.scanPrefix(StoredFormat.key(join, PACK).toArray(), (key, value) -> {
            long number = new Input(key, key.length - Long.BYTES).readSortable();
            Input in = StoredFormat.open(value);
            long heldAt = in.readLong();
            long[] hashes = LongStream.generate(in::readSortable)
                    .limit(in.readLength() / Long.BYTES)
                    .toArray();
            byte[] gone = store.get(key(GONE, number));
            Batch batch = new Batch(number, heldAt, hashes, gone == null ? new BitSet(0) : goneIn(gone));
            batches.put(number, batch);
            IntStream.range(0, hashes.length).filter(i -> !batch.gone().get(i)).forEach(i -> count(hashes[i], 1));
            nextNumber = number + 1;
            return true;
        });
    }

    public long size() {
        return size;
    }

    public boolean has(long hash) {
        return size > 0 && countByKey.containsKey(hash);
    }

    /** As {@code Table.prefetch}, for {@link #has}. */
    public void prefetch(long[] hashes, int count) {
        for (int i = 0; i < count && size > 0; i++) {
            touched += countByKey.get(hashes[i]);
        }
    }

    public void hold(PendingRecord pendingRecord, long hash, long now) {
        if (openHashes.isEmpty()) {
            openedAt = now;
        }
        open.add(pendingRecord);
        openHashes.add(hash);
        count(hash, 1);
        if (openHashes.size() == PACK_READINGS || open.size() >= Pack.FULL_BYTES) {
            flush();
        }
    }

    /** Stores what was held since the last call. It must come before each commit. */
    public void flush() {
        if (openHashes.isEmpty()) {
            return;
        }
        Batch batch = new Batch(nextNumber++, openedAt, openHashes.toLongArray(), new BitSet(0));
        Output out = StoredFormat.begin(new Output(open.size() + Long.BYTES * openHashes.size() + 32));
        out.writeLong(openedAt).writeLong((long) Long.BYTES * openHashes.size());
        openHashes.forEach((long hash) -> out.writeSortable(hash));
        store.put(key(PACK, batch.number()), out.writeBytes(open.take()).toArray());
        batches.put(batch.number(), batch);
        openHashes.clear();
    }

    /** Has the readings of this key, if there are any, tried again. */
    public void retry(long hash) {
        if (has(hash)) {
            due.add(hash);
        }
    }

    public void retryAll() {
        due.addAll(countByKey.keySet());
    }

    public boolean isRetrying() {
        return !due.isEmpty() || !swept.isEmpty();
    }

    /**
     * Offers the readings that are due to {@code tryToJoin}, which returns whether one left.
     *
     * @param keepOrder whether a reading that stays keeps the later ones of its key
     */
    public void sweep(WorkBudget budget, boolean keepOrder, Predicate<PendingRecord> tryToJoin) {
        flush();
        while (isRetrying() && !budget.isSpent()) {
            if (swept.isEmpty()) {
                swept = due;
                due = new LongOpenHashSet();
                sweepNumber = 0;
                sweepIndex = 0;
            }
            Map.Entry<Long, Batch> next = batches.ceilingEntry(sweepNumber);
            if (next == null) {
                swept = new LongOpenHashSet();
                continue;
            }
            Batch batch = next.getValue();
            budget.spend(1 + batch.hashes().length / 32);
            int reached = release(
                    batch,
                    batch.number() == sweepNumber ? sweepIndex : 0,
                    budget,
                    swept::contains,
                    (pendingRecord, hash) -> {
                        boolean left = tryToJoin.test(pendingRecord);
                        if (left ? countByKey.get(hash) == 1 : keepOrder) {
                            swept.remove(hash);
                        }
                        return left;
                    });
            boolean isThrough = reached == batch.hashes().length;
            sweepNumber = batch.number() + (isThrough ? 1 : 0);
            sweepIndex = isThrough ? 0 : reached;
        }
    }

    /** Hands each reading held at {@code heldBy} or earlier to {@code settle}, with its key's hash. */
    public void expire(long heldBy, WorkBudget budget, ObjLongConsumer<PendingRecord> settle) {
        flush();
        while (!batches.isEmpty() && batches.firstEntry().getValue().heldAt() <= heldBy && !budget.isSpent()) {
            release(batches.firstEntry().getValue(), 0, budget, hash -> true, (pendingRecord, hash) -> {
                settle.accept(pendingRecord, hash);
                return true;
            });
        }
    }

    private interface Release {
        boolean tryTo(PendingRecord pendingRecord, long hash);
    }

    /** Goes through a batch until the turn is spent, stores who left, and returns how far it came. */
    private int release(Batch batch, int from, WorkBudget budget, LongPredicate isWanted, Release release) {
        long sizeBefore = batch.gone().cardinality();
        List<PendingRecord> pendingRecords = null;
        int i = from;
        for (; i < batch.hashes().length && (pendingRecords == null || !budget.isSpent()); i++) {
            long hash = batch.hashes()[i];
            if (!batch.gone().get(i) && isWanted.test(hash)) {
                if (pendingRecords == null) {
                    byte[] stored = requireNonNull(store.get(key(PACK, batch.number())));
                    pendingRecords = pendingRecordsIn(stored);
                    budget.spendBytes(stored.length);
                    budget.spend(pendingRecords.size() / 4);
                }
                budget.spend(1);
                if (release.tryTo(pendingRecords.get(i), hash)) {
                    batch.gone().set(i);
                    count(hash, -1);
                }
            }
        }
        if (batch.gone().cardinality() == batch.hashes().length) {
            batches.remove(batch.number());
            store.put(key(PACK, batch.number()), null);
            if (sizeBefore > 0) {
                store.put(key(GONE, batch.number()), null);
            }
        } else if (batch.gone().cardinality() > sizeBefore) {
            store.put(
                    key(GONE, batch.number()),
                    StoredFormat.begin(new Output())
                            .writeBytes(batch.gone().toByteArray())
                            .toArray());
        }
        return i;
    }

    static BitSet goneIn(byte[] stored) {
        return BitSet.valueOf(StoredFormat.open(stored).readBytes());
    }

    static List<PendingRecord> pendingRecordsIn(byte[] stored) {
        Input in = StoredFormat.open(stored);
        in.readLong();
        in.skip(in.readLength());
        return PendingRecordPack.unpack(in.readBytes());
    }

    private void count(long hash, int change) {
        size += change;
        if (countByKey.addTo(hash, change) + change == 0) {
            countByKey.remove(hash);
        }
    }

    private byte[] key(char kind, long number) {
        return StoredFormat.key(join, kind).writeSortable(number).toArray();
    }
}
