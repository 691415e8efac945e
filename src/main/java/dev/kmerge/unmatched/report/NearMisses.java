package dev.kmerge.unmatched.report;

import it.unimi.dsi.fastutil.HashCommon;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the table keys that unmatched keys were meant to be. It indexes the unmatched ones, so the table may have any
 * size.
 */
final class NearMisses {
    private static final int MOST_HASHES = 12 << 20;

    /** A table's keys, each once. */
    interface Keys {
        void forEach(Consumer<String> each);
    }

    /** What is known of a key, from least to best. */
    private enum Find {
        NOTHING,
        TYPO,
        SEVERAL_TYPOS,
        SPELLING,
        ITSELF
    }

    private final List<String> keys;
    private final Find[] finds;
    private final @Nullable String[] suggestions;
    // A chained hash table in arrays. Entries count from 1, so that 0 ends a chain.
    private final int[] heads;
    private final int[] next;
    private final int[] checks;
    private final int[] owners;

    /** For each key its suggestion: null where the table has the key itself, nothing near it, or several typos. */
    static List<@Nullable String> find(List<String> keys, Keys table) {
        List<@Nullable String> found = new ArrayList<>(keys.size());
        while (found.size() < keys.size()) {
            int end = found.size();
            int hashes = 0;
            while (end < keys.size() && hashes < MOST_HASHES) {
                hashes += KeySimilarity.neighbourhood(KeySimilarity.fold(keys.get(end++))).length;
            }
            NearMisses batch = new NearMisses(keys.subList(found.size(), end), hashes);
            table.forEach(batch::offer);
            found.addAll(Arrays.asList(batch.suggestions));
        }
        return found;
    }

    private NearMisses(List<String> keys, int hashes) {
        this.keys = keys;
        finds = new Find[keys.size()];
        Arrays.fill(finds, Find.NOTHING);
        suggestions = new String[keys.size()];
        heads = new int[2 * Integer.highestOneBit(hashes)];
        next = new int[hashes + 1];
        checks = new int[hashes + 1];
        owners = new int[hashes + 1];
        int entry = 0;
        for (int key = 0; key < keys.size(); key++) {
            for (long hash : KeySimilarity.neighbourhood(KeySimilarity.fold(keys.get(key)))) {
                entry++;
                next[entry] = heads[slotOf(hash)];
                heads[slotOf(hash)] = entry;
                checks[entry] = Long.hashCode(hash);
                owners[entry] = key;
            }
        }
    }

    private int slotOf(long hash) {
        return (int) HashCommon.murmurHash3(hash) & (heads.length - 1);
    }

    private void offer(String candidate) {
        String folded = KeySimilarity.fold(candidate);
        for (long hash : KeySimilarity.neighbourhood(folded)) {
            for (int entry = heads[slotOf(hash)]; entry != 0; entry = next[entry]) {
                if (checks[entry] == Long.hashCode(hash)) {
                    weigh(owners[entry], candidate, folded);
                }
            }
        }
    }

    private void weigh(int key, String candidate, String folded) {
        if (candidate.equals(suggestions[key])) {
            return;
        } else if (candidate.equals(keys.get(key))) {
            note(key, Find.ITSELF, null);
        } else if (finds[key].compareTo(Find.SPELLING) < 0) {
            String ours = KeySimilarity.fold(keys.get(key));
            if (ours.equals(folded)) {
                note(key, Find.SPELLING, candidate);
            } else if (KeySimilarity.isTypo(ours, folded)) {
                boolean isFirst = finds[key] == Find.NOTHING;
                note(key, isFirst ? Find.TYPO : Find.SEVERAL_TYPOS, isFirst ? candidate : null);
            }
        }
    }

    private void note(int key, Find find, @Nullable String suggestion) {
        finds[key] = find;
        suggestions[key] = suggestion;
    }
}
