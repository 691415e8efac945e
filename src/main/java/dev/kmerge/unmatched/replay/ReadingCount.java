package dev.kmerge.unmatched.replay;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import org.jspecify.annotations.Nullable;

/** A number of readings, and of each of their first thousand keys. */
public final class ReadingCount {
    private static final int MOST_KEYS = 1000;

    private final Multiset<String> byKey = LinkedHashMultiset.create();
    private long total;

    void add(@Nullable String key) {
        total++;
        if (key != null) {
            addKey(key, 1);
        }
    }

    private void addKey(String key, int count) {
        if (byKey.elementSet().size() < MOST_KEYS || byKey.contains(key)) {
            byKey.add(key, count);
        }
    }

    void moveTo(ReadingCount sum) {
        sum.total += total;
        byKey.forEachEntry(sum::addKey);
        clear();
    }

    void clear() {
        total = 0;
        byKey.clear();
    }

    public long total() {
        return total;
    }

    /** The keys, most first. */
    public ImmutableMultiset<String> keys() {
        return Multisets.copyHighestCountFirst(byKey);
    }
}
