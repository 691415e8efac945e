package dev.kmerge.join.table;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** All of one key's versions between two times, in the order of their times and then of their writing. */
final class VersionPage {
    /** The first and the last time that it covers. */
    final long from;

    long to;
    boolean isUsed = true;

    private long[] times = new long[2];
    private TableRow[] rows = new TableRow[2];
    private int size;
    private long weight = 200;

    VersionPage(long from, long to) {
        this.from = from;
        this.to = to;
    }

    int size() {
        return size;
    }

    long weight() {
        return weight;
    }

    long time(int index) {
        return times[index];
    }

    TableRow row(int index) {
        return rows[index];
    }

    /** How many versions are earlier than {@code time}. */
    int countBefore(long time) {
        return time == Long.MIN_VALUE ? 0 : countUpTo(time - 1);
    }

    /** How many versions are at {@code time} or earlier. */
    int countUpTo(long time) {
        int low = 0;
        int high = size;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (times[middle] <= time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    void add(long time, TableRow row) {
        int at = countUpTo(time);
        while (at > 0 && times[at - 1] == time && rows[at - 1].written().isAfter(row.written())) {
            at--;
        }
        if (size == times.length) {
            times = Arrays.copyOf(times, 2 * size);
            rows = Arrays.copyOf(rows, 2 * size);
        }
        System.arraycopy(times, at, times, at + 1, size - at);
        System.arraycopy(rows, at, rows, at + 1, size - at);
        times[at] = time;
        rows[at] = row;
        size++;
        weight += row.weight();
    }

    void remove(long time, byte[] id) {
        for (int at = countBefore(time); at < size && times[at] == time; at++) {
            if (Arrays.equals(rows[at].id, id)) {
                weight -= rows[at].weight();
                size--;
                System.arraycopy(times, at + 1, times, at, size - at);
                System.arraycopy(rows, at + 1, rows, at, size - at);
                return;
            }
        }
    }

    /** Moves the later half to a new page; null where the earlier half all has one time, which stays together. */
    @Nullable
    VersionPage split() {
        int middle = countBefore(times[size / 2]);
        if (middle == 0) {
            return null;
        }
        VersionPage later = new VersionPage(times[middle], to);
        for (int i = middle; i < size; i++) {
            later.add(times[i], rows[i]);
            weight -= rows[i].weight();
        }
        to = later.from - 1;
        size = middle;
        times = Arrays.copyOf(times, size);
        rows = Arrays.copyOf(rows, size);
        return later;
    }
}
