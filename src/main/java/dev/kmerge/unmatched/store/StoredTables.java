package dev.kmerge.unmatched.store;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.Fact;
import dev.kmerge.admin.GroupOffsets;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Layout;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.codec.Output;
import dev.kmerge.join.index.ChangePack;
import dev.kmerge.join.index.LocalIndexer;
import dev.kmerge.join.index.TableChange;
import dev.kmerge.join.index.TableChange.Kind;
import dev.kmerge.spec.Job;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a job has of its tables, which outlast the records in the tables' own topics. They are those of its
 * indexes, and the changes that are on their way there: all that the job has read up to its {@link #positions}.
 */
public final class StoredTables implements AutoCloseable {

    private final Cluster cluster;
    private final JobTopics topics;
    private final Layout wanted;
    private final @Nullable Layout stored;
    private final Map<TopicPartition, Long> positions;
    private final Set<String> remade;
    private final ScratchStore rows = new ScratchStore();
    private final ScratchStore changes = new ScratchStore();
    private final BitSet loaded = new BitSet();
    private long changeCount;

    /**
     * @param wanted the layout of the plan that the rows are for
     * @param stored that of the job's state; null where it has none
     */
    public StoredTables(Cluster cluster, Job job, Layout wanted, @Nullable Layout stored) {
        this.cluster = cluster;
        this.wanted = wanted;
        this.stored = stored;
        topics = new JobTopics(job);
        GroupOffsets groupOffsets = new GroupOffsets(cluster, job);
        // In this order a running job can only move a change from what is read earlier to what is read later.
        positions = stored == null ? Map.of() : groupOffsets.positions();
        remade = stored == null
                ? Set.of()
                : groupOffsets.remadeWithoutId(
                        cluster.topics().require(topics.sources()).values());
        if (stored != null) {
            TopicReader.readFrom(
                    cluster,
                    topics.changes(),
                    positions,
                    pack -> changes.put(Longs.toByteArray(changeCount++), pack.value()));
        }
    }

    /** Where the job stands in the topics that it reads. */
    public Map<TopicPartition, Long> positions() {
        return positions;
    }

    /** The stored join that has the rows for this one of the plan; empty where the job has not read its topic. */
    public OptionalInt sourceOf(int join) {
        return stored == null || remade.contains(wanted.fact(Fact.TABLE, join))
                ? OptionalInt.empty()
                : stored.counterpart(wanted, join, Fact.TABLE, Fact.TABLE_ID);
    }

    /** Gives each row of a stored join as the index stores it. Some may have been replaced or deleted by a later one. */
    public void forEachRow(int storedJoin, Consumer<byte[]> each) {
        load(storedJoin);
        rows.scanPrefix(key(storedJoin, new byte[0]), (_, row) -> {
            each.accept(row);
            return true;
        });
        forEachChange(storedJoin, EnumSet.of(Kind.ADD, Kind.PUT), change -> each.accept(change.stored()));
    }

    /** The row with this id in a stored join's index. */
    public Optional<byte[]> row(int storedJoin, byte[] id) {
        load(storedJoin);
        return Optional.ofNullable(rows.get(key(storedJoin, id)));
    }

    /** Applies the deletions that are on their way to the index. They must come after the rows. */
    public void applyPendingDeletions(int join, LocalIndexer indexer) {
        int source = sourceOf(join).orElseThrow();
        boolean hasSameIdentity = hasSameIdentity(join);
        forEachChange(
                source,
                EnumSet.of(Kind.DELETE, Kind.DELETE_BY_RECORD_KEY),
                deletion -> indexer.restore(join, deletion, hasSameIdentity));
    }

    /** Whether this join of the plan identifies rows as its {@link #sourceOf source} does. */
    public boolean hasSameIdentity(int join) {
        Layout was = requireNonNull(stored);
        int source = sourceOf(join).orElseThrow();
        // Rows with neither a primary key nor a record key are identified by their join key.
        return was.agrees(source, wanted, join, Fact.PRIMARY_KEY, Fact.ENVELOPE, Fact.KEY_COLUMN)
                && (!wanted.fact(Fact.PRIMARY_KEY, join).isEmpty() || was.agrees(source, wanted, join, Fact.KEY));
    }

    private void load(int storedJoin) {
        if (!loaded.get(storedJoin)) {
            loaded.set(storedJoin);
            TopicReader.readAll(
                    cluster, topics.index(storedJoin), entry -> rows.put(key(storedJoin, entry.key()), entry.value()));
        }
    }

    private void forEachChange(int storedJoin, Set<Kind> kinds, Consumer<TableChange> each) {
        changes.scan(new byte[0], null, false, (_, pack) -> {
            ChangePack.unpack(pack, change -> {
                if (change.join() == storedJoin && kinds.contains(change.kind())) {
                    each.accept(change);
                }
            });
            return true;
        });
    }

    private static byte[] key(int storedJoin, byte[] id) {
        return new Output(id.length + 1).writeByte(storedJoin).writeFixed(id).toArray();
    }

    @Override
    public void close() {
        rows.close();
        changes.close();
    }
}
