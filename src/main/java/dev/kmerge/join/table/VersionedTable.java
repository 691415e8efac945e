package dev.kmerge.join.table;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.kmerge.join.store.SortedStore;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The versions of an as-of join by key and time. A key's history is cached in pages, so that a reading costs a binary
 * search whether its key has three versions or millions.
 */
public final class VersionedTable implements Table {
    private static final int PAGE_VERSIONS = 256;

    /** One version of a row. */
    public record Version(long time, TableRow row) {}

    /** The cached pages of one key, in order. They need not touch. */
    private record History(byte[] key, List<VersionPage> pages) {
        /** How many pages start at {@code time} or earlier. */
        int countUpTo(long time) {
            int low = 0;
            int high = pages.size();
            while (low < high) {
                int middle = (low + high) >>> 1;
                if (pages.get(middle).from <= time) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            return low;
        }
    }

    private final SortedStore index;
    private final LongSupplier cacheBytes;
    private final Long2ObjectOpenHashMap<History> histories = new Long2ObjectOpenHashMap<>();
    private final @Nullable History[] historiesAhead = new History[PREFETCH_KEYS];
    private final @Nullable VersionPage[] pagesAhead = new VersionPage[PREFETCH_KEYS];
    private final @Nullable TableRow[] rowsAhead = new TableRow[PREFETCH_KEYS];

    @SuppressWarnings("UnusedVariable") // see TableRow.touch
    private int touched;

    private long weight;

    VersionedTable(SortedStore index, LongSupplier cacheBytes) {
        this.index = index;
        this.cacheBytes = cacheBytes;
    }

    @Override
    public SortedStore index() {
        return index;
    }

    /** The last version at {@code time} or earlier. */
    public @Nullable Version floor(byte[] key, long hash, long time) {
        for (VersionPage page = page(key, hash, time); ; page = page(key, hash, page.from - 1)) {
            int count = page.countUpTo(time);
            if (count > 0) {
                return new Version(page.time(count - 1), page.row(count - 1));
            } else if (page.from == Long.MIN_VALUE) {
                return null;
            }
        }
    }

    /** The first version at {@code time} or later. */
    @Nullable
    Version ceiling(byte[] key, long hash, long time) {
        for (VersionPage page = page(key, hash, time); ; page = page(key, hash, page.to + 1)) {
            int count = page.countBefore(time);
            if (count < page.size()) {
                return new Version(page.time(count), page.row(count));
            } else if (page.to == Long.MAX_VALUE) {
                return null;
            }
        }
    }

    /** Each loop follows one more pointer, for all keys at once. */
    @Override
    public void prefetch(long[] hashes, long[] times, int count) {
        for (int i = 0; i < count; i++) {
            historiesAhead[i] = histories.get(hashes[i]);
        }
        for (int i = 0; i < count; i++) {
            History history = historiesAhead[i];
            int pages = history == null ? 0 : history.countUpTo(times[i]);
            pagesAhead[i] =
                    history == null || pages == 0 ? null : history.pages().get(pages - 1);
            touched += history == null ? 0 : history.key().length;
        }
        for (int i = 0; i < count; i++) {
            VersionPage page = pagesAhead[i];
            int versions = page == null ? 0 : page.countUpTo(times[i]);
            rowsAhead[i] = page == null || versions == 0 ? null : page.row(versions - 1);
        }
        for (int i = 0; i < count; i++) {
            TableRow row = rowsAhead[i];
            touched += row == null ? 0 : row.touch();
        }
    }

    private VersionPage page(byte[] key, long hash, long time) {
        History history = histories.get(hash);
        int count = history == null || !Arrays.equals(history.key(), key) ? 0 : history.countUpTo(time);
        if (count > 0 && history.pages().get(count - 1).to >= time) {
            VersionPage page = history.pages().get(count - 1);
            page.isUsed = true;
            return page;
        }
        return load(key, hash, time);
    }

    private VersionPage load(byte[] key, long hash, long time) {
        makeRoom();
        History history = histories.get(hash);
        if (history == null || !Arrays.equals(history.key(), key)) {
            forget(key);
            // Most histories fit one page, which one scan from the start then finds.
            history = new History(key, new ArrayList<>(1));
            histories.put(hash, history);
            insert(history, 0, read(key, Long.MIN_VALUE, Long.MIN_VALUE, Long.MAX_VALUE));
        }
        List<VersionPage> pages = history.pages();
        int at = history.countUpTo(time);
        if (at > 0 && pages.get(at - 1).to >= time) {
            return pages.get(at - 1);
        }
        long earliest = at == 0 ? Long.MIN_VALUE : pages.get(at - 1).to + 1;
        long latest = at == pages.size() ? Long.MAX_VALUE : pages.get(at).from - 1;
        return insert(history, at, read(key, earliest, time, latest));
    }

    private VersionPage insert(History history, int at, VersionPage page) {
        history.pages().add(at, page);
        weight += page.weight();
        return page;
    }

    /** A page around {@code time} that stays within {@code earliest} and {@code latest}. */
    private VersionPage read(byte[] key, long earliest, long time, long latest) {
        List<Version> before = new ArrayList<>();
        List<Version> after = new ArrayList<>();
        byte[] middle = RowId.prefix(key, time);
        boolean hasMoreBefore = earliest < time && collect(RowId.prefix(key, earliest), middle, true, before);
        boolean hasMoreAfter = collect(middle, SortedStore.after(RowId.prefix(key, latest)), false, after);
        VersionPage page = new VersionPage(
                hasMoreBefore ? before.get(before.size() - 1).time() : earliest,
                hasMoreAfter ? after.get(after.size() - 1).time() : latest);
        Iterables.concat(Lists.reverse(before), after).forEach(version -> page.add(version.time(), version.row()));
        return page;
    }

    /** Reads about a page of versions, never part of those with one time, and returns whether more follow. */
    private boolean collect(byte[] from, byte @Nullable [] until, boolean backwards, List<Version> found) {
        boolean[] hasMore = {false};
        index.scan(from, until, backwards, (id, stored) -> {
            long time = RowId.timeOf(id);
            hasMore[0] =
                    found.size() >= PAGE_VERSIONS && found.get(found.size() - 1).time() != time;
            return !hasMore[0] && found.add(new Version(time, new TableRow(id, stored)));
        });
        return hasMore[0];
    }

    @Override
    public void changed(byte[] key, byte[] id, byte @Nullable [] stored) {
        makeRoom();
        History history = histories.get(RowId.hash(key));
        long time = RowId.timeOf(id);
        int count = history == null || !Arrays.equals(history.key(), key) ? 0 : history.countUpTo(time);
        if (count == 0 || history.pages().get(count - 1).to < time) {
            return;
        }
        VersionPage page = history.pages().get(count - 1);
        weight -= page.weight();
        page.remove(time, id);
        if (stored != null) {
            page.add(time, new TableRow(id, stored));
        }
        VersionPage later = page.size() > 4 * PAGE_VERSIONS ? page.split() : null;
        weight += page.weight();
        if (later != null) {
            insert(history, count, later);
        }
    }

    @Override
    public void forget(byte[] key) {
        History history = histories.remove(RowId.hash(key));
        if (history != null) {
            history.pages().forEach(page -> weight -= page.weight());
        }
    }

    /** Once the cache is full, drops pages at random, but for those in use, until a quarter of it is free. */
    private void makeRoom() {
        long wanted = weight > cacheBytes.getAsLong() ? cacheBytes.getAsLong() / 4 * 3 : weight;
        while (weight > wanted) {
            histories.values().removeIf(history -> {
                history.pages().removeIf(page -> {
                    boolean stays = page.isUsed || ThreadLocalRandom.current().nextBoolean();
                    page.isUsed = false;
                    weight -= stays ? 0 : page.weight();
                    return !stays;
                });
                return history.pages().isEmpty();
            });
        }
    }
}
