package dev.kmerge.join.store;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One open pack for each partition of a topic. */
public final class Packs<T> {
    private final List<Pack<T>> open;
    private final BiConsumer<Integer, byte[]> send;

    public Packs(int partitions, Supplier<Pack<T>> empty, BiConsumer<Integer, byte[]> send) {
        this.open = Stream.generate(empty).limit(partitions).toList();
        this.send = send;
    }

    public void add(int partition, T item) {
        Pack<T> pack = open.get(partition);
        pack.add(item);
        if (pack.size() >= Pack.FULL_BYTES) {
            send.accept(partition, pack.take());
        }
    }

    public void flush() {
        for (int partition = 0; partition < open.size(); partition++) {
            if (open.get(partition).size() > 0) {
                send.accept(partition, open.get(partition).take());
            }
        }
    }
}
