package dev.kmerge.join.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Ints;
import dev.kmerge.codec.Formats;
import dev.kmerge.join.metrics.TableCount.Repeat;
import dev.kmerge.join.metrics.TableCount.Size;
import dev.kmerge.join.store.MemoryStore;
import dev.kmerge.join.table.RowId;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.plan.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableCounterTest {
    private static final long LATER = Duration.ofMinutes(1).toMillis();

    @TempDir
    Path folder;

    private final MemoryStore index = new MemoryStore();
    private JoinPlan plan;
    private JobMetrics metrics;

    private void join(String entry) throws IOException {
        Path file = Files.writeString(folder.resolve("job.yaml"), """
                name: census
                stream: {topic: readings, schema: '%1$s'}
                joins: [{%2$s, table: {topic: stations, schema: '%1$s'}}}]
                output: {topic: out}
                """.formatted(
                        Path.of("schemas/reading.avsc").toAbsolutePath(), entry));
        Plan job = Plan.read(file, new Formats(Map.of()));
        plan = job.joins().get(0);
        metrics = new JobMetrics(job.job());
    }

    private void put(String key, OptionalLong time, int identity) {
        index.put(RowId.of(key == null ? null : key.getBytes(UTF_8), time, Ints.toByteArray(identity)), new byte[1]);
    }

    private void put(String key, int identity) {
        put(key, OptionalLong.empty(), identity);
    }

    private Optional<Size> ask(long now) {
        return metrics.of("stations").table().ask(now);
    }

    @Test
    void itAgreesWithAPlainCountAcrossStretches() throws IOException {
        join("merge: {on: station");
        Random random = new Random(5);
        Multiset<String> keys = HashMultiset.create();
        int rows = 2 * TableCounter.ROWS_AT_ONCE + 17;
        for (int row = 0; row < rows; row++) {
            String key = "s" + random.nextInt(1 + random.nextInt(15_000));
            keys.add(key);
            put(key, row);
        }
        put(null, -1);
        TableCounter counter = new TableCounter(plan, index, metrics, 0, 1);
        for (int stretch = 0; stretch < 3; stretch++) {
            assertThat(ask(0)).isEmpty();
            counter.advance(0);
        }
        Size size = ask(0).orElseThrow();
        assertThat(size.rows()).isEqualTo(rows);
        assertThat(size.repeatedKeys())
                .isEqualTo(keys.entrySet().stream()
                        .filter(key -> key.getCount() > 1)
                        .count());
        assertThat(size.mostRepeated())
                .allMatch(repeat -> repeat.rows() == keys.count(repeat.key()))
                .extracting(Repeat::rows)
                .isEqualTo(keys.entrySet().stream()
                        .map(key -> (long) key.getCount())
                        .sorted(Comparator.reverseOrder())
                        .limit(TableCount.MOST_NAMED)
                        .toList());
    }

    @Test
    void itCountsOnlyWhenAskedAndOnlyAfterAChange() throws IOException {
        join("merge: {on: station");
        put("coast", 1);
        TableCounter counter = new TableCounter(plan, index, metrics, 0, 1);
        counter.advance(0);
        assertThat(ask(0)).isEmpty();
        counter.advance(0);
        put("hill", 2);
        counter.advance(LATER);
        assertThat(ask(LATER)).map(Size::rows).contains(1L);
        counter.changed();
        counter.advance(LATER);
        assertThat(ask(LATER)).map(Size::rows).contains(2L);
    }

    @ParameterizedTest
    @CsvSource({"partitioned, 3, 2", "broadcast, 1, 1"})
    void sharesAddUpButABroadcastTableCountsOnce(String placement, long withThreeTasks, long withTwo)
            throws IOException {
        join("merge: {on: station, placement: " + placement);
        put("coast", 1);
        List<TableCounter> tasks = IntStream.range(0, 3)
                .mapToObj(task -> new TableCounter(plan, index, metrics, task, 3))
                .toList();
        ask(0);
        tasks.forEach(task -> task.advance(0));
        assertThat(ask(0)).map(Size::rows).contains(withThreeTasks);
        tasks.get(2).close();
        assertThat(ask(0)).map(Size::rows).contains(withTwo);
    }

    @Test
    void versionsAreNoRepeatsUnlessTheyShareATime() throws IOException {
        join("merge_asof: {on: time, by: station");
        put("coast", OptionalLong.of(1), 1);
        put("coast", OptionalLong.of(2), 2);
        put("hill", OptionalLong.of(1), 3);
        put("hill", OptionalLong.of(1), 4);
        TableCounter counter = new TableCounter(plan, index, metrics, 0, 1);
        ask(0);
        counter.advance(0);
        assertThat(ask(0)).contains(new Size(4, 1, List.of(new Repeat("hill", 2))));
    }
}
