package dev.kmerge.streams.topology;

import dev.kmerge.admin.JobTopics;
import dev.kmerge.join.operator.JoinChain;
import dev.kmerge.join.table.RowId;
import dev.kmerge.join.table.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * The broadcast tables. Each lives in a global store, as a GlobalKTable does, but one that tells the stream threads what
 * changed: their caches and their waiting readings depend on it.
 */
final class BroadcastTables {
    private record Change(int join, byte[] key) {}

    /** What the tasks of one thread share: a cache of each table, and the changes that they have not heard of yet. */
    final class Share {
        private final Queue<Change> changes = new ConcurrentLinkedQueue<>();
        private final Map<Integer, Table> tables = new HashMap<>();
        private final List<JoinChain> chains = new ArrayList<>();

        Table table(int join, Supplier<Table> make) {
            return tables.computeIfAbsent(join, _ -> {
                caches.add(1);
                return make.get();
            });
        }

        void attach(JoinChain chain) {
            chains.add(chain);
        }

        /** Tells every task of this thread what has changed. */
        void catchUp() {
            for (Change change = changes.poll(); change != null; change = changes.poll()) {
                for (JoinChain chain : chains) {
                    chain.sharedTableChanged(change.join(), change.key());
                }
            }
        }

        void detach(JoinChain chain) {
            chains.remove(chain);
            if (chains.isEmpty()) {
                shares.values().remove(this);
                caches.add(-tables.size());
            }
        }
    }

    private final CacheBudget caches;
    private final Map<Thread, Share> shares = new ConcurrentHashMap<>();

    BroadcastTables(CacheBudget caches) {
        this.caches = caches;
    }

    Share ofThisThread() {
        return shares.computeIfAbsent(Thread.currentThread(), _ -> new Share());
    }

    /** Keeps the global store of one join. */
    Processor<Bytes, byte[], Void, Void> keeper(int join) {
        return new ContextualProcessor<>() {
            private @Nullable KeyValueStore<Bytes, byte[]> store;

            @Override
            public void process(Record<Bytes, byte[]> record) {
                if (store == null) {
                    store = context().getStateStore(JobTopics.indexStore(join));
                }
                store.put(record.key(), record.value());
                byte[] key = RowId.keyOf(record.key().get());
                if (key != null) {
                    shares.values().forEach(share -> share.changes.add(new Change(join, key)));
                }
            }
        };
    }
}
