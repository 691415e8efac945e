package dev.kmerge.join.operator;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.join.pending.WorkBudget;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.join.store.StoredFormat;
import dev.kmerge.join.table.TableRow;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * The table rows of a right or outer join that no reading has matched. Each new row joins a stored queue, and goes out
 * once it has stood there long enough, unless it was settled by a match first.
 */
public final class SilentRows {
    private static final char STATE = 's';
    private static final char QUEUE = 'q';
    private static final long SETTLED = -1;
    private static final int ROWS_AT_ONCE = 1000;

    /** All rows before {@code end} in the queue were there when the clock showed {@code time}. */
    private record Mark(long time, long end) {}

    private final int join;
    private final SortedStore store;
    private final long patience;
    private final Deque<Mark> marks = new ArrayDeque<>();
    private long head;
    private long dueEnd;
    private long markedEnd;
    private long end;
    // It runs only while the stream is caught up, and starts again with the task.
    private long clock;
    private long lastCaughtUp = -1;

    SilentRows(int join, SortedStore store, Duration patience) {
        this.join = join;
        this.store = store;
        this.patience = patience.toMillis();
        store.scan(queueKey(0), queueKey(Long.MAX_VALUE), true, (key, value) -> {
            end = placeIn(key) + 1;
            return false;
        });
    }

    void changed(byte[] id, boolean exists) {
        boolean isKnown = stateOf(id).isPresent();
        if (isKnown && !exists) {
            store.put(stateKey(id), null);
        } else if (exists && !isKnown) {
            setState(id, end);
            store.put(
                    queueKey(end++),
                    StoredFormat.begin(new Output()).writeBytes(id).toArray());
        }
    }

    void matched(TableRow row) {
        if (row.noteMatch() && stateOf(row.id()).orElse(0) != SETTLED) {
            setState(row.id(), SETTLED);
        }
    }

    /** Moves the clock on. At the end of a bounded run, every row is due. */
    void advance(long now, boolean isCaughtUp, boolean isFinishing) {
        clock += isCaughtUp && lastCaughtUp >= 0 ? Math.max(0, now - lastCaughtUp) : 0;
        lastCaughtUp = isCaughtUp ? now : -1;
        if (end > markedEnd) {
            marks.add(new Mark(clock, end));
            markedEnd = end;
        }
        while (!marks.isEmpty()
                && (isFinishing || (isCaughtUp && clock - marks.element().time() >= patience))) {
            dueEnd = marks.remove().end();
        }
    }

    boolean hasDue() {
        return head < dueEnd;
    }

    boolean isEmpty() {
        return head == end;
    }

    /** Gives the ids of the rows that are due and still silent, each only once. */
    void release(WorkBudget budget, Consumer<byte[]> emit) {
        while (hasDue() && !budget.isSpent()) {
            Map<Long, byte[]> ids = new LinkedHashMap<>();
            store.scan(queueKey(head), queueKey(dueEnd), false, (key, value) -> {
                ids.put(placeIn(key), StoredFormat.open(value).readBytes());
                return ids.size() < ROWS_AT_ONCE;
            });
            head = ids.size() < ROWS_AT_ONCE ? dueEnd : Collections.max(ids.keySet()) + 1;
            ids.forEach((place, id) -> {
                store.put(queueKey(place), null);
                if (stateOf(id).orElse(SETTLED) == place) {
                    setState(id, SETTLED);
                    emit.accept(id);
                }
            });
            budget.spend(10 * ids.size());
        }
    }

    /** A row's place in the queue, or {@link #SETTLED}; empty for a row that is new. */
    private OptionalLong stateOf(byte[] id) {
        byte[] state = store.get(stateKey(id));
        return state == null
                ? OptionalLong.empty()
                : OptionalLong.of(StoredFormat.open(state).readLong());
    }

    private void setState(byte[] id, long state) {
        store.put(
                stateKey(id),
                StoredFormat.begin(new Output(16)).writeLong(state).toArray());
    }

    private byte[] stateKey(byte[] id) {
        return storeKey(join, id);
    }

    /** Where a task's store has the state of this row. All states of the join start with that of the empty id. */
    public static byte[] storeKey(int join, byte[] id) {
        return StoredFormat.key(join, STATE).writeFixed(id).toArray();
    }

    /** Whether a stored state is that of a row which has matched or gone out. */
    public static boolean isSettled(byte[] state) {
        return StoredFormat.open(state).readLong() == SETTLED;
    }

    private byte[] queueKey(long place) {
        return StoredFormat.key(join, QUEUE).writeSortable(place).toArray();
    }

    private static long placeIn(byte[] queueKey) {
        return new Input(queueKey, queueKey.length - Long.BYTES).readSortable();
    }
}
