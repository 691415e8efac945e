package dev.kmerge.unmatched.report;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import com.google.common.base.Strings;
import com.google.common.collect.Ordering;
import com.google.common.primitives.Ints;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.deadletter.Reason;
import dev.kmerge.plan.Plan;
import dev.kmerge.unmatched.dryrun.ReplayBlocker;
import dev.kmerge.unmatched.letters.Letter;
import dev.kmerge.unmatched.store.ScratchStore;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Counts dead letters by join, key and reason, and keeps one of each as a sample. */
final class LetterCounts implements AutoCloseable {
    private static final int ENTRY_BYTES = 200;
    private static final Hasher128 HASHER = Hashing.xxh3_128();
    private static final HashValue128 NO_KEY = new HashValue128(0, 0);
    private static final Comparator<@Nullable String> TEXT = Comparator.nullsLast(Comparator.<String>naturalOrder());
    private static final Comparator<Entry> MOST_FIRST = (one, other) -> one.count != other.count
            ? Long.compare(other.count, one.count)
            : one.last != other.last ? Long.compare(other.last, one.last) : TEXT.compare(one.key, other.key);

    /** The letters of one join, key and reason. */
    static final class Entry {
        final @Nullable String join;
        final @Nullable String key;
        final Reason reason;
        boolean isResolvable;
        long count;
        long first = Long.MAX_VALUE;
        long last = Long.MIN_VALUE;

        @Nullable
        String suggestion;

        /** The table's count of changes when the suggestion was sought. */
        long suggestedAt = -1;

        private final int number;
        private final long keyCheck;
        private final @Nullable Entry sameKey;
        private byte @Nullable [] sample;
        private boolean isSampleJoinable;

        private Entry(DeadLetter letter, int number, long keyCheck, @Nullable Entry sameKey) {
            this.keyCheck = keyCheck;
            join = letter.join() == null ? null : letter.join().intern();
            key = letter.key();
            reason = letter.reason();
            this.number = number;
            this.sameKey = sameKey;
        }
    }

    private final Plan plan;
    private final RowSchema letterRowSchema;
    // With a million keys each pointer is a cache miss, so keys are told apart by 128 bits of hash alone.
    private final Long2ObjectOpenHashMap<Entry> byKey = new Long2ObjectOpenHashMap<>();
    private final List<Entry> entries = new ArrayList<>();
    private final ScratchStore spilledSamples = new ScratchStore();
    private final Output out = new Output();
    private long roomForKeys;
    private long roomForSamples;
    private long letters;
    private long unlisted;

    /** Once it takes about {@code heapBytes}, letters with new keys are only counted. */
    LetterCounts(Plan plan, RowSchemas rowSchemas, long heapBytes) {
        this.plan = plan;
        letterRowSchema = rowSchemas.of(DeadLetter.SCHEMA);
        roomForSamples = heapBytes / 4;
        roomForKeys = heapBytes - roomForSamples;
    }

    void add(Letter letter) {
        letters++;
        DeadLetter content = letter.content();
        Entry entry = entryOf(content);
        if (entry == null) {
            unlisted++;
            return;
        }
        if (!entry.isSampleJoinable) {
            entry.isSampleJoinable = ReplayBlocker.toJoining(plan, content) == null;
            if (entry.isSampleJoinable || entry.count == 0) {
                keepSample(entry, content.write(out).toArray());
            }
        }
        entry.count++;
        entry.first = Math.min(entry.first, letter.time());
        entry.last = Math.max(entry.last, letter.time());
    }

    private @Nullable Entry entryOf(DeadLetter letter) {
        HashValue128 hash = letter.key() == null ? NO_KEY : HASHER.hashCharsTo128Bits(letter.key());
        long check = hash.getMostSignificantBits();
        Entry head = byKey.get(hash.getLeastSignificantBits());
        for (Entry entry = head; entry != null; entry = entry.sameKey) {
            if (entry.keyCheck == check
                    && entry.reason == letter.reason()
                    && Objects.equals(entry.join, letter.join())) {
                return entry;
            }
        }
        if (roomForKeys <= 0) {
            return null;
        }
        roomForKeys -= ENTRY_BYTES + 2L * Strings.nullToEmpty(letter.key()).length();
        Entry entry = new Entry(letter, entries.size(), check, head);
        byKey.put(hash.getLeastSignificantBits(), entry);
        entries.add(entry);
        return entry;
    }

    private void keepSample(Entry entry, byte[] sample) {
        roomForSamples -= sample.length;
        entry.sample = roomForSamples >= 0 ? sample : null;
        if (entry.sample == null) {
            spilledSamples.put(Ints.toByteArray(entry.number), sample);
        }
    }

    DeadLetter sampleOf(Entry entry) {
        byte[] sample = entry.sample != null ? entry.sample : spilledSamples.get(Ints.toByteArray(entry.number));
        return DeadLetter.read(letterRowSchema.trust(requireNonNull(sample), 0), List.of());
    }

    /** The entries with the most letters, and among equals the latest first. */
    List<Entry> top(int most) {
        return Ordering.from(MOST_FIRST).leastOf(entries, most);
    }

    int size() {
        return entries.size();
    }

    long letters() {
        return letters;
    }

    long unlisted() {
        return unlisted;
    }

    @Override
    public void close() {
        spilledSamples.close();
    }
}
