package dev.kmerge.join.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BloomFilteredStoreTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 50})
    void answersAsItsStoreDoesAlsoFarPastItsCapacity(int keysBefore) {
        Random random = new Random(keysBefore);
        SortedStore plain = new MemoryStore();
        for (int key = 0; key < keysBefore; key++) {
            plain.put(new byte[] {(byte) key}, new byte[] {1});
        }
        SortedStore fresh = BloomFilteredStore.over(plain, 10);
        for (int step = 0; step < 2000; step++) {
            byte[] key = {(byte) random.nextInt()};
            assertThat(fresh.get(key)).isEqualTo(plain.get(key));
            if (random.nextInt(4) == 0) {
                fresh.put(key, random.nextBoolean() ? null : new byte[] {(byte) step});
            }
        }
    }
}
