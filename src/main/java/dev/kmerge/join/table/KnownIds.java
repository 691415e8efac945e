package dev.kmerge.join.table;

import dev.kmerge.join.store.SortedStore;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Tells a row's id from its join key. In most tables the join key is also the row's identity, so one point read finds
 * what would take a range scan, at a fifth of the cost. That needs a list of the keys that are exceptions, which is
 * kept as a table loads, or else drawn up a stretch at a time once scans prove frequent.
 */
final class KnownIds {
    private static final int MOST_EXCEPTIONS = 20_000;
    private static final int SCANS_A_STRETCH = 50;
    private static final int ROWS_A_STRETCH = 20_000;
    private static final int NO_TAG = -1;

    private final SortedStore index;
    private final LongSet exceptions = new LongOpenHashSet();
    private byte @Nullable [] unseen = new byte[0];
    private int tag = NO_TAG;
    private boolean hasBegun;
    private long scans;

    KnownIds(SortedStore index) {
        this.index = index;
    }

    /** The only id that a row with this key can have; null where it takes a scan to find the key's rows. */
    byte @Nullable [] idOf(byte[] key, long hash) {
        if (unseen != null || hasGivenUp() || tag == NO_TAG || exceptions.contains(hash)) {
            scans++;
            return null;
        }
        return usualId(key);
    }

    private boolean hasGivenUp() {
        return exceptions.size() > MOST_EXCEPTIONS;
    }

    /** Looks through one more stretch of the index, if there have been enough scans since the last. */
    void survey() {
        if (scans >= SCANS_A_STRETCH) {
            surveyStretch();
        }
    }

    private void surveyStretch() {
        byte[] from = unseen;
        if (from == null || hasGivenUp()) {
            return;
        }
        hasBegun = true;
        scans = 0;
        unseen = index.scanSome(from, ROWS_A_STRETCH, id -> {
            byte[] key = RowId.keyOf(id);
            if (key != null) {
                added(key, id);
            }
        });
    }

    /** Hears of a new row, whose id is null where it is not known. */
    void added(byte[] key, byte @Nullable [] id) {
        if (!hasBegun && id != null) {
            // One stretch covers an index that has only begun to load, and all its other rows will be heard of.
            surveyStretch();
        }
        if (!hasBegun || hasGivenUp()) {
            return;
        }
        if (tag == NO_TAG && id != null && id.length > key.length) {
            tag = id[id.length - key.length - 1] & 0xff; // the byte that says which kind of identity follows
        }
        if (id == null || !Arrays.equals(id, usualId(key))) {
            exceptions.add(RowId.hash(key));
        }
    }

    private byte[] usualId(byte[] key) {
        return RowId.ofOwnIdentity(key, tag);
    }
}
