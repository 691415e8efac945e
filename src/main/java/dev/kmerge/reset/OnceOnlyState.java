package dev.kmerge.reset;

import dev.kmerge.admin.Cluster;
import dev.kmerge.admin.Fact;
import dev.kmerge.admin.JobTopics;
import dev.kmerge.admin.Layout;
import dev.kmerge.admin.TopicReader;
import dev.kmerge.join.operator.FirstReadings;
import dev.kmerge.join.operator.SilentRows;
import dev.kmerge.join.pending.PendingRecord;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.join.table.RowId;
import dev.kmerge.plan.Plan;
import dev.kmerge.spec.Join;
import dev.kmerge.unmatched.store.OffsetSet;
import dev.kmerge.unmatched.store.ScratchStore;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * What keeps things from happening twice: the stations that have matched or gone out, and the first reading of each
 * key.
 */
final class OnceOnlyState {
    private final Cluster cluster;
    private final String changelog;
    private final Layout stored;
    private final Layout wanted;
    private final Map<Integer, OffsetSet> waitingByJoin = new HashMap<>();

    OnceOnlyState(Cluster cluster, JobTopics topics, Layout stored, Layout wanted) {
        this.cluster = cluster;
        changelog = topics.changelog(JobTopics.HELD_STORE);
        this.stored = stored;
        this.wanted = wanted;
    }

    /**
     * Notes a reading that waits, and so will come again to the join where it does and to those from {@code firstJoin}
     * on.
     */
    void expect(PendingRecord pendingRecord, int firstJoin) {
        for (int join = firstJoin; join <= pendingRecord.partners().size(); join++) {
            waitingAt(join)
                    .add(
                            pendingRecord.origin().partition(),
                            pendingRecord.origin().offset());
        }
    }

    private OffsetSet waitingAt(int storedJoin) {
        return waitingByJoin.computeIfAbsent(storedJoin, _ -> new OffsetSet());
    }

    /** Gives the changelog's records for each join of the plan whose key is unchanged. */
    void forEachRecord(Plan plan, TableRebuild tables, int partitions, Consumer<ProducerRecord<byte[], byte[]>> each) {
        if (plan.job().joins().stream()
                .noneMatch(join -> join.how().keepsRight() || join.validate().uniqueLeft())) {
            return;
        }
        try (ScratchStore entries = new ScratchStore()) {
            // The keys of these two kinds are in one partition each, so all partitions can share a store.
            TopicReader.readAll(cluster, changelog, entry -> entries.put(entry.key(), entry.value()));
            for (int i = 0; i < plan.joins().size(); i++) {
                int join = i;
                Join spec = plan.joins().get(join).spec();
                sameKeyAs(join).ifPresent(was -> {
                    if (spec.validate().uniqueLeft()) {
                        forEach(
                                entries,
                                FirstReadings.storeKey(was, new byte[0]),
                                (key, value) -> each.accept(new ProducerRecord<>(
                                        changelog,
                                        JobTopics.partitionOf(key, partitions),
                                        FirstReadings.storeKey(join, key),
                                        carried(was, FirstReadings.Entry.read(value)))));
                    }
                    if (spec.how().keepsRight()) {
                        forEach(entries, SilentRows.storeKey(was, new byte[0]), (oldId, state) -> {
                            if (SilentRows.isSettled(state)) {
                                byte[] id = tables.newId(join, was, oldId);
                                each.accept(new ProducerRecord<>(
                                        changelog,
                                        JobTopics.partitionOf(RowId.partitionKey(id), partitions),
                                        SilentRows.storeKey(join, id),
                                        state));
                            }
                        });
                    }
                });
            }
        }
    }

    private OptionalInt sameKeyAs(int join) {
        OptionalInt ofSameTable = stored.counterpart(wanted, join, Fact.TABLE, Fact.KEY, Fact.KEY_TYPE, Fact.NORMALIZE);
        // A join whose table has another name is the same join only where it has kept its place.
        return ofSameTable.isEmpty()
                        && join < stored.joins()
                        && stored.agrees(join, wanted, join, Fact.KEY, Fact.KEY_TYPE, Fact.NORMALIZE)
                ? OptionalInt.of(join)
                : ofSameTable;
    }

    private byte[] carried(int storedJoin, FirstReadings.Entry first) {
        boolean isExpected = first.isExpected() || waitingAt(storedJoin).contains(first.partition(), first.offset());
        return new FirstReadings.Entry(first.partition(), first.offset(), isExpected).toBytes();
    }

    /** Gives the rest of each key with this prefix, and its value. */
    private static void forEach(SortedStore entries, byte[] prefix, BiConsumer<byte[], byte[]> each) {
        entries.scanPrefix(prefix, (key, value) -> {
            each.accept(Arrays.copyOfRange(key, prefix.length, key.length), value);
            return true;
        });
    }
}
