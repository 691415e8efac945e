package dev.kmerge.files.merge;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.kmerge.files.read.DataFile;
import dev.kmerge.spec.AsOf;
import dev.kmerge.spec.Join;
import dev.kmerge.spec.JoinReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded random joins of files, against nested loops. Rows must agree in their order too. */
class FileJoinPropertyTest {
    /** A row whose key may be null. */
    private record Line(String name, Integer key, int time) {}

    private record Match(Line left, Line right) {
        Integer key() {
            return left != null ? left.key() : right.key();
        }

        @Override
        public String toString() {
            return (left == null ? null : left.name()) + "+" + (right == null ? null : right.name());
        }
    }

    static IntStream seeds() {
        return IntStream.range(0, 96);
    }

    private static List<Line> lines(Random random, String side) {
        return IntStream.range(0, 1 + random.nextInt(30))
                .mapToObj(i -> new Line(
                        side + i, random.nextInt(8) == 0 ? null : 3 * random.nextInt(7) - 6, random.nextInt(25) - 5))
                .toList();
    }

    private static DataFile file(String side, List<Line> lines) {
        return DataFile.ofText(
                side,
                lines.stream()
                        .map(line -> line.name() + "," + Objects.toString(line.key(), "") + "," + line.time())
                        .collect(joining("\n", side + ",k,t\n", "")));
    }

    private static JoinReport assertJoin(
            String verb, Map<String, ?> options, List<Line> left, List<Line> right, List<Match> expected) {
        FileJoin join =
                new FileJoin(file("l", left), file("r", right), new FileJoin.Request(verb, options), note -> {});
        List<String> rows = new ArrayList<>();
        JoinReport report = join.run(
                cells -> rows.add(cells.get(0) + "+" + cells.get(join.columns().indexOf("r"))), miss -> {});
        assertThat(rows).as("%s", options).isEqualTo(Lists.transform(expected, Match::toString));
        assertThat(report.rows()).isEqualTo(rows.size());
        return report;
    }

    private static boolean sameKey(Line left, Line right) {
        return left.key() != null && left.key().equals(right.key());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void mergeIsANestedLoop(int seed) {
        Random random = new Random(seed);
        List<Line> left = lines(random, "l");
        List<Line> right = lines(random, "r");
        Join.How how = Join.How.values()[seed % 4];
        boolean byKey = seed / 4 % 3 != 0;
        boolean byCondition = seed / 4 % 3 != 1;
        Map<String, Object> options = new HashMap<>(Map.of("how", how.name()));
        options.putAll(byKey ? Map.of("on", "k") : Map.of());
        options.putAll(byCondition ? Map.of("where", "left.t > right.t + 3") : Map.of());
        BiPredicate<Line, Line> matches =
                (l, r) -> (!byKey || sameKey(l, r)) && (!byCondition || l.time() > r.time() + 3);

        List<Match> expected = new ArrayList<>();
        for (Line l : left) {
            List<Line> partners = right.stream().filter(r -> matches.test(l, r)).toList();
            partners.forEach(r -> expected.add(new Match(l, r)));
            if (partners.isEmpty() && how.keepsLeft()) {
                expected.add(new Match(l, null));
            }
        }
        List<Line> silent = right.stream()
                .filter(r -> left.stream().noneMatch(l -> matches.test(l, r)))
                .toList();
        if (how.keepsRight()) {
            silent.forEach(r -> expected.add(new Match(null, r)));
        }
        if (how == Join.How.RIGHT) {
            expected.sort(Comparator.comparingInt(match -> right.indexOf(match.right())));
        } else if (how == Join.How.OUTER && byKey) {
            expected.sort(Comparator.comparing(Match::key, Comparator.nullsLast(Comparator.naturalOrder())));
        }
        assertThat(assertJoin(JoinReader.MERGE, options, left, right, expected).rightOnly())
                .isEqualTo(silent.size());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void mergeAsOfIsANestedLoop(int seed) {
        Random random = new Random(seed);
        List<Line> left = lines(random, "l");
        List<Line> right = lines(random, "r");
        AsOf.Direction direction = AsOf.Direction.values()[seed % 3];
        int gap = random.nextInt(2);
        int tolerance = random.nextInt(12);
        boolean byKey = random.nextBoolean();
        Map<String, Object> options = new HashMap<>(Map.of(
                "on", "t", "direction", direction.name(), "allow_exact_matches", gap == 0, "tolerance", tolerance));
        options.putAll(byKey ? Map.of("by", "k") : Map.of());

        List<Match> expected = new ArrayList<>();
        for (Line l : left.stream().sorted(Comparator.comparingInt(Line::time)).toList()) {
            Line before = null;
            Line after = null;
            for (Line r : right) {
                if ((!byKey || sameKey(l, r)) && Math.abs(l.time() - r.time()) <= tolerance) {
                    before = r.time() <= l.time() - gap && (before == null || r.time() >= before.time()) ? r : before;
                    after = r.time() >= l.time() + gap && (after == null || r.time() < after.time()) ? r : after;
                }
            }
            expected.add(new Match(
                    l,
                    switch (direction) {
                        case BACKWARD -> before;
                        case FORWARD -> after;
                        case NEAREST ->
                            before == null || (after != null && after.time() - l.time() < l.time() - before.time())
                                    ? after
                                    : before;
                    }));
        }
        assertJoin(JoinReader.MERGE_ASOF, options, left, right, expected);
    }
}
