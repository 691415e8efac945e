package dev.kmerge.join.index;

import static java.util.Objects.requireNonNull;

import dev.kmerge.codec.Formats;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.RowDecoder;
import dev.kmerge.join.source.RecordPosition;
import dev.kmerge.join.store.Packs;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.join.store.StoredFormat;
import dev.kmerge.join.table.RowId;
import dev.kmerge.plan.Plan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each join's index in step with its table. It remembers where every row stands, since a later record may move the
 * row to another key, and a tombstone tells no key at all.
 */
public final class Indexer {
    private static final char ROW = 'r';
    private static final char ALIAS = 'a';
    private static final char ALL_DELETED = 'd';
    private static final int DELETIONS_AT_ONCE = 20_000;

    /** The last record about a row or version, and where that put it; {@code id} is null after a tombstone. */
    private record Last(RecordPosition written, byte @Nullable [] id) {}

    private final Plan plan;
    private final SortedStore store;
    private final ChangeCollector collector;
    private final IndexWriter indexes;
    private final int partition;
    private final List<RowDecoder> decoders;
    private final Packs<TableChange> unfinished;
    private final Output value = new Output();

    public Indexer(
            Plan plan,
            Formats formats,
            int partition,
            SortedStore store,
            ChangeCollector collector,
            IndexWriter indexes) {
        this.indexes = indexes;
        this.plan = plan;
        this.store = store;
        this.collector = collector;
        this.partition = partition;
        decoders = plan.joins().stream()
                .map(join -> formats.decoder(join.spec().table()))
                .toList();
        unfinished = new Packs<>(collector.partitions(), ChangePack::new, collector::change);
    }

    /** The identity of the row that an entry of an indexer's store is about, which decides the task that has the entry. */
    public static byte[] identityIn(byte[] key) {
        Input in = new Input(key, StoredFormat.KEY_PREFIX);
        return switch (key[1]) {
            case ROW -> in.readBytes();
            case ALIAS -> {
                in.skip(in.readLength());
                yield identityIn(in.readFixed(in.remaining()));
            }
            default -> in.readFixed(in.remaining());
        };
    }

    /** The deletion that an entry of an indexer's store remembers; empty for any other entry. */
    public static Optional<TableChange> deletionIn(byte[] key, byte[] value) {
        Last last = key[1] == ALIAS ? null : lastIn(value);
        return last == null || last.id() != null
                ? Optional.empty()
                : Optional.of(TableChange.deletion(TableChange.Kind.DELETE, key[0], identityIn(key), last.written()));
    }

    public void receive(byte[] pack) {
        ChangePack.unpack(pack, this::apply);
        unfinished.flush();
    }

    private void apply(TableChange change) {
        switch (change.kind()) {
            case ADD -> index(change.join(), change.id(), change.stored());
            case PUT -> put(change);
            case DELETE -> delete(change);
            case DELETE_BY_RECORD_KEY -> deleteAll(change, aliasPrefix(change.join(), change.identity()), true);
            case DROP -> drop(change);
        }
    }

    private void put(TableChange change) {
        int join = change.join();
        RecordPosition written = change.written();
        byte[] entry = entryOf(change);
        Last last = read(entry);
        Last deletion = hasVersions(join)
                ? read(StoredFormat.key(join, ALL_DELETED)
                        .writeFixed(change.identity())
                        .toArray())
                : null;
        if ((last != null && !written.isAfter(last.written()))
                || (deletion != null && !written.isAfter(deletion.written()))) {
            return;
        }
        replace(join, entry, last, new Last(written, change.id()));
        index(join, change.id(), change.stored());
    }

    private void delete(TableChange change) {
        int join = change.join();
        boolean hasVersions = hasVersions(join);
        byte[] entry = hasVersions
                ? StoredFormat.key(join, ALL_DELETED)
                        .writeFixed(change.identity())
                        .toArray()
                : entryOf(change);
        Last last = read(entry);
        if (last == null || change.written().isAfter(last.written())) {
            replace(join, entry, last, new Last(change.written(), null));
        }
        if (hasVersions) {
            deleteAll(
                    change,
                    StoredFormat.key(join, ROW).writeBytes(change.identity()).toArray(),
                    false);
        }
    }

    /** Deletes the rows, or those behind the aliases, under {@code prefix} that were written before the tombstone. */
    private void deleteAll(TableChange tombstone, byte[] prefix, boolean areAliases) {
        RecordPosition written = tombstone.written();
        List<byte[]> entries = new ArrayList<>();
        store.scanPrefix(prefix, (key, _) -> {
            byte[] entry = areAliases ? Arrays.copyOfRange(key, prefix.length, key.length) : key;
            if (written.isAfter(requireNonNull(read(entry)).written())) {
                entries.add(entry);
            }
            return entries.size() < DELETIONS_AT_ONCE;
        });
        for (byte[] entry : entries) {
            replace(tombstone.join(), entry, read(entry), areAliases ? new Last(written, null) : null);
        }
        if (entries.size() == DELETIONS_AT_ONCE) {
            unfinished.add(partition, tombstone); // the rest follows in another transaction
        }
    }

    private void drop(TableChange change) {
        byte[] entry = entryOf(change);
        Last last = read(entry);
        if (last != null && Arrays.equals(last.id(), change.id())) {
            replace(change.join(), entry, last, null);
        }
    }

    /** Remembers {@code next} in place of {@code last}, and takes the row out of the index where it no longer stands. */
    private void replace(int join, byte[] entry, @Nullable Last last, @Nullable Last next) {
        if (last != null && last.id() != null && (next == null || !Arrays.equals(last.id(), next.id()))) {
            index(join, last.id(), null);
        }
        byte[] oldAlias = aliasOf(join, entry, last);
        byte[] newAlias = aliasOf(join, entry, next);
        if (oldAlias != null && !Arrays.equals(oldAlias, newAlias)) {
            store.put(oldAlias, null);
        }
        if (newAlias != null && !Arrays.equals(oldAlias, newAlias)) {
            store.put(newAlias, StoredFormat.begin(value).toArray());
        }
        store.put(
                entry,
                next == null
                        ? null
                        : next.written()
                                .write(StoredFormat.begin(value))
                                .writeOptional(next.id())
                                .toArray());
    }

    /** Under a primary key, an alias leads from a row's record key to its entry, for the tombstone that may come. */
    private byte @Nullable [] aliasOf(int join, byte[] entry, @Nullable Last row) {
        byte[] recordKey =
                row == null || row.id() == null ? null : row.written().recordKey();
        if (recordKey == null || plan.joins().get(join).primaryKey().isEmpty()) {
            return null;
        }
        return new Output()
                .writeFixed(aliasPrefix(join, decoders.get(join).identity(recordKey)))
                .writeFixed(entry)
                .toArray();
    }

    private static byte[] aliasPrefix(int join, byte[] recordKey) {
        return StoredFormat.key(join, ALIAS).writeBytes(recordKey).toArray();
    }

    private byte[] entryOf(TableChange change) {
        Output entry = StoredFormat.key(change.join(), ROW).writeBytes(change.identity());
        return (hasVersions(change.join()) ? entry.writeSortable(RowId.timeOf(change.id())) : entry).toArray();
    }

    private boolean hasVersions(int join) {
        return plan.joins().get(join).time() != null;
    }

    private @Nullable Last read(byte[] entry) {
        byte[] stored = store.get(entry);
        return stored == null ? null : lastIn(stored);
    }

    private static Last lastIn(byte[] stored) {
        Input in = StoredFormat.open(stored);
        return new Last(RecordPosition.read(in), in.readOptional());
    }

    private void index(int join, byte[] id, byte @Nullable [] stored) {
        indexes.index(join, collector.homeOf(RowId.partitionKey(id)), id, stored);
    }
}
