package dev.kmerge.streams.state;

import dev.kmerge.join.store.SortedStore;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.TimestampedKeyValueStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.jspecify.annotations.Nullable;

/** A Kafka Streams store as the join sees it, whatever its values are wrapped in. */
public final class StoreView<V> implements SortedStore {
    private final KeyValueStore<Bytes, V> store;
    private final Function<V, byte[]> unwrap;
    private final BiConsumer<Bytes, byte @Nullable []> write;

    private StoreView(
            KeyValueStore<Bytes, V> store, Function<V, byte[]> unwrap, BiConsumer<Bytes, byte @Nullable []> write) {
        this.store = store;
        this.unwrap = unwrap;
        this.write = write;
    }

    public static SortedStore of(KeyValueStore<Bytes, byte[]> store) {
        return new StoreView<>(store, value -> value, store::put);
    }

    /** The store of a KTable, which only Kafka Streams writes. */
    public static SortedStore ofTable(TimestampedKeyValueStore<Bytes, byte[]> store) {
        return new StoreView<>(store, ValueAndTimestamp::value, (key, value) -> {
            throw new UnsupportedOperationException("A KTable follows its topic.");
        });
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        V value = store.get(Bytes.wrap(key));
        return value == null ? null : unwrap.apply(value);
    }

    @Override
    public void put(byte[] key, byte @Nullable [] value) {
        write.accept(Bytes.wrap(key), value);
    }

    @Override
    public void scan(byte[] from, byte @Nullable [] until, boolean backwards, Visitor visitor) {
        Bytes first = from.length == 0 ? null : Bytes.wrap(from);
        Bytes last = Bytes.wrap(until);
        try (KeyValueIterator<Bytes, V> entries =
                backwards ? store.reverseRange(first, last) : store.range(first, last)) {
            while (entries.hasNext()) {
                KeyValue<Bytes, V> entry = entries.next();
                if (!entry.key.equals(last) && !visitor.visit(entry.key.get(), unwrap.apply(entry.value))) {
                    return;
                }
            }
        }
    }
}
