package dev.kmerge.api;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.testing.Topologies;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Random tables, readings, partitions, cache sizes and restarts, against a nested loop. */
class JoinPropertyTest {
    private record Cells(Integer k, int t, int n) {
        Map<String, Object> as(String name) {
            Map<String, Object> row = new HashMap<>(Map.of("t", t, name, n));
            row.put("k", k);
            return row;
        }
    }

    @TempDir
    Path folder;

    private Random random;
    private TopologyTester job;

    static IntStream seeds() {
        return IntStream.range(0, 72);
    }

    private void start(int seed, String... joins) {
        random = new Random(seed);
        Path file = Topologies.write(folder, "p", "<l: k:int? t:int a:int>", joins);
        job = new TopologyTester(file, 1 + random.nextInt(4), random.nextBoolean() ? 2000 : Long.MAX_VALUE);
    }

    private Cells cells(int n, int keys, int times) {
        return new Cells(random.nextInt(20) == 0 ? null : random.nextInt(keys), random.nextInt(times), n);
    }

    private void maybeRestart() {
        if (random.nextInt(40) == 0) {
            job.restart();
        }
    }

    /** Writes, moves and deletes rows at random, and gives those that remain in the order written. */
    private List<Cells> fill(String topic, String column, int records, int identities, Supplier<Cells> next) {
        Map<String, Cells> table = new LinkedHashMap<>();
        for (int i = 0; i < records; i++) {
            String identity = "r" + random.nextInt(identities);
            Cells row = random.nextInt(8) == 0 ? null : next.get();
            table.remove(identity);
            job.send(topic, identity, row == null ? null : row.as(column));
            table.compute(identity, (_, old) -> row);
            maybeRestart();
        }
        return List.copyOf(table.values());
    }

    private List<String> pairs(String... columns) {
        return job.rows().stream()
                .map(row -> Arrays.stream(columns)
                        .map(column -> String.valueOf(row.get(column)))
                        .collect(joining(" ")))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aMergeEqualsANestedLoop(int seed) {
        String how = List.of("inner", "left", "right", "outer").get(seed % 4);
        int style = seed / 4 % 3;
        String keys = List.of(
                        "on: k", "on: k, where: left.t < right.t", "where: 'left.k < right.k && left.t < right.t'")
                .get(style);
        start(seed, "merge: {table: {<r: k:long? t:int b:int>}, how: " + how + ", " + keys + "}");
        BiPredicate<Cells, Cells> matches = (l, r) -> l.k() != null
                && r.k() != null
                && (style == 2 ? l.k() < r.k() : l.k().equals(r.k()))
                && (style == 0 || l.t() < r.t());
        AtomicInteger numbers = new AtomicInteger();
        List<Cells> table = new ArrayList<>(fill("p.r", "b", 120, 40, () -> cells(numbers.incrementAndGet(), 25, 9)));
        List<Cells> readings =
                IntStream.range(0, 150).mapToObj(i -> cells(i, 30, 9)).toList();
        for (Cells reading : readings) {
            job.send("p.l", reading.as("a"));
            maybeRestart();
        }
        if (style == 0) { // stations that come while their readings wait
            for (int k = 25; k < 28; k++) {
                table.add(new Cells(k, 0, -k));
                job.send("p.r", "late" + k, new Cells(k, 0, -k).as("b"));
            }
        }
        job.advance(Duration.ofMinutes(2));

        List<String> expected = new ArrayList<>();
        readings.forEach(
                l -> table.stream().filter(r -> matches.test(l, r)).forEach(r -> expected.add(l.n() + " " + r.n())));
        List<Cells> missed = readings.stream()
                .filter(l -> table.stream().noneMatch(r -> matches.test(l, r)))
                .toList();
        if (how.equals("left") || how.equals("outer")) {
            missed.forEach(l -> expected.add(l.n() + " null"));
        }
        if (how.equals("right") || how.equals("outer")) {
            table.stream()
                    .filter(r -> readings.stream().noneMatch(l -> matches.test(l, r)))
                    .forEach(r -> expected.add("null " + r.n()));
        }
        assertThat(pairs("a", "b").stream().sorted().toList())
                .isEqualTo(expected.stream().sorted().toList());
        assertThat(job.misses()).hasSameSizeAs(missed);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
    void anAsOfJoinEqualsANestedLoopWhileItsTableGrows(int seed) {
        String direction = List.of("backward", "forward", "nearest").get(seed % 3);
        boolean exact = seed % 2 == 0;
        int tolerance = seed % 4 < 2 ? 3 : 1_000_000;
        start(
                seed,
                "merge_asof: {table: {<r: k:long? t:int b:int>}, on: t, by: k, wait: 0s, direction: %s, allow_exact_matches: %s, tolerance: %d}"
                        .formatted(direction, exact, tolerance));
        List<Cells> table = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (int i = 0; i < 4000; i++) { // enough versions of a key for several pages
            Cells row = cells(i, 2, 3000);
            if (random.nextInt(5) > 0) {
                table.add(row);
                job.send("p.r", "r" + i, row.as("b"));
                continue;
            } else if (!table.isEmpty() && random.nextInt(5) == 0) {
                job.send("p.r", "r" + table.remove(random.nextInt(table.size())).n(), null);
            }
            job.send("p.l", row.as("a"));
            Comparator<Cells> sorted = Comparator.comparingInt(Cells::t).thenComparingInt(Cells::n);
            List<Cells> near = table.stream()
                    .filter(r -> r.k() != null
                            && r.k().equals(row.k())
                            && (exact || r.t() != row.t())
                            && Math.abs(r.t() - row.t()) <= tolerance)
                    .toList();
            Optional<Cells> before = near.stream()
                    .filter(r -> r.t() <= row.t() && !direction.equals("forward"))
                    .max(sorted);
            Optional<Cells> after = near.stream()
                    .filter(r -> r.t() >= row.t() && !direction.equals("backward"))
                    .min(sorted);
            Optional<Cells> chosen = Stream.concat(before.stream(), after.stream())
                    .min(Comparator.comparingInt(r -> Math.abs(r.t() - row.t())));
            expected.add(i + " " + chosen.map(Cells::n).orElse(null));
            if (seed > 5) {
                maybeRestart();
            }
        }
        assertThat(pairs("a", "b")).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
    void aChainEqualsTwoNestedLoops(int seed) {
        start(
                seed,
                "merge: {table: {<r: k:long? t:int b:int>}, on: k, how: left, rename: {t: next}}",
                "merge: {table: {<s: k:int? t:int c:int>}, left_on: next, right_on: k, how: left, placement: "
                        + (seed % 2 == 0 ? "broadcast}" : "partitioned}"));
        AtomicInteger numbers = new AtomicInteger();
        List<Cells> first = fill("p.r", "b", 60, 30, () -> cells(numbers.incrementAndGet(), 20, 15));
        List<Cells> second = fill("p.s", "c", 30, 15, () -> cells(numbers.incrementAndGet(), 12, 9));
        List<String> expected = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            Cells reading = cells(i, 22, 9);
            job.send("p.l", reading.as("a"));
            maybeRestart();
            for (Cells r : partners(first, reading.k())) {
                partners(second, r == null ? null : r.t())
                        .forEach(s -> expected.add(
                                reading.n() + " " + (r == null ? null : r.n()) + " " + (s == null ? null : s.n())));
            }
        }
        job.advance(Duration.ofSeconds(20));
        assertThat(pairs("a", "b", "c")).containsExactlyInAnyOrderElementsOf(expected);
    }

    private static List<Cells> partners(List<Cells> table, Integer key) {
        List<Cells> found =
                table.stream().filter(row -> key != null && key.equals(row.k())).toList();
        return found.isEmpty() ? Collections.singletonList(null) : found;
    }
}
