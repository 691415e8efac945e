package dev.kmerge.unmatched.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.join.store.MemoryStore;
import dev.kmerge.join.store.SortedStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class ScratchStoreTest {
    @Test
    void itActsAsAStoreOnTheHeapBeforeAndAfterItSpills() {
        Random random = new Random(3);
        Supplier<byte[]> bytes = () -> {
            byte[] some = new byte[1 + random.nextInt(2)];
            for (int i = 0; i < some.length; i++) {
                some[i] = (byte) (random.nextInt(8) * 36);
            }
            return some;
        };
        SortedStore expected = new MemoryStore();
        try (ScratchStore store = new ScratchStore(20_000)) {
            for (int step = 0; step < 1000; step++) {
                byte[] key = bytes.get();
                byte[] value = random.nextInt(4) == 0 ? null : bytes.get();
                store.put(key, value);
                expected.put(key, value);
                byte[] from = bytes.get();
                byte[] end = bytes.get();
                byte[] until = Arrays.compareUnsigned(from, end) < 0 ? end : null;
                boolean backwards = random.nextBoolean();
                assertThat(store.get(from)).isEqualTo(expected.get(from));
                assertThat(scan(store, from, until, backwards)).isEqualTo(scan(expected, from, until, backwards));
            }
        }
    }

    private static List<String> scan(SortedStore store, byte[] from, byte @Nullable [] until, boolean backwards) {
        List<String> seen = new ArrayList<>();
        store.scan(from, until, backwards, (key, value) -> {
            seen.add(Arrays.toString(key) + Arrays.toString(value));
            return seen.size() < 10;
        });
        return seen;
    }
}
