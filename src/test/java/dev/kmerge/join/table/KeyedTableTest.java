package dev.kmerge.join.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.join.store.MemoryStore;
import dev.kmerge.join.store.SortedStore;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyedTableTest {
    private final SortedStore index = new MemoryStore();

    private static byte[] key(int number) {
        return ("s" + number).getBytes(UTF_8);
    }

    private static byte[] id(int key, String identity) {
        return RowId.of(key(key), OptionalLong.empty(), identity.getBytes(UTF_8));
    }

    @ParameterizedTest
    @CsvSource({"1, 300, 20, 2000", "2, 300, 2, 1000000", "3, 45000, 100, 2000", "4, 45000, 1, 2000"})
    void findsWhatAScanFindsWhateverTheCacheHolds(long seed, int keys, int oneOddIn, long cacheBytes) {
        Random random = new Random(seed);
        for (int key = 0; key < keys; key++) {
            index.put(id(key, random.nextInt(oneOddIn) == 0 ? "kodd" : "ks" + key), new byte[] {1});
        }
        KeyedTable table = new KeyedTable(index, () -> cacheBytes);
        table.warm();
        for (int step = 0; step < 20_000; step++) {
            int key = random.nextInt(330) * (keys / 300);
            table.prepare();
            if (random.nextInt(5) == 0) {
                byte[] id = id(key, random.nextInt(30) == 0 ? "kodd" : "ks" + key);
                byte[] stored = random.nextInt(3) == 0 ? null : key(step);
                index.put(id, stored);
                if (random.nextInt(30) == 0) {
                    table.forget(key(key));
                } else {
                    table.changed(key(key), id, stored);
                }
            }
            List<String> found = new ArrayList<>();
            for (TableRow row = table.first(key(key), RowId.hash(key(key))); row != null; row = row.next) {
                found.add(new String(row.stored, UTF_8));
            }
            List<String> scanned = new ArrayList<>();
            index.scanPrefix(RowId.prefix(key(key)), (id, stored) -> scanned.add(new String(stored, UTF_8)));
            assertThat(found).containsExactlyInAnyOrderElementsOf(scanned);
        }
    }

    @Test
    void aKeyThatIsItsRowsIdentityNeedsNoScanOnceTheTableIsSurveyed() {
        index.put(id(1, "ks1"), new byte[] {1});
        index.put(id(2, "kodd"), new byte[] {1});
        KnownIds ids = new KnownIds(index);
        for (int scan = 0; scan < 100; scan++) {
            assertThat(ids.idOf(key(2), RowId.hash(key(2)))).isNull();
        }
        ids.survey();
        assertThat(ids.idOf(key(2), RowId.hash(key(2)))).isNull();
        assertThat(ids.idOf(key(1), RowId.hash(key(1)))).isEqualTo(id(1, "ks1"));
    }

    @Test
    void aTableThatWasSeenLoadingNeedsNoSurvey() {
        KnownIds ids = new KnownIds(index);
        for (int key = 0; key < 45_000; key++) {
            index.put(id(key, "ks" + key), new byte[] {1});
            ids.added(key(key), id(key, "ks" + key));
        }
        index.put(id(2, "kodd"), new byte[] {1});
        ids.added(key(2), id(2, "kodd"));
        assertThat(ids.idOf(key(2), RowId.hash(key(2)))).isNull();
        assertThat(ids.idOf(key(44_000), RowId.hash(key(44_000)))).isEqualTo(id(44_000, "ks44000"));
    }

    @Test
    void aChangeToALoadedTableDoesNotHideARepeatedKeyFurtherOn() {
        for (int key = 0; key < 45_000; key++) {
            index.put(id(key, "ks" + key), new byte[] {1});
        }
        index.put(id(44_999, "kodd"), new byte[] {1});
        KnownIds ids = new KnownIds(index);
        ids.added(key(1), id(1, "ks1"));
        assertThat(ids.idOf(key(44_999), RowId.hash(key(44_999)))).isNull();
    }
}
