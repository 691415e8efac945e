package dev.kmerge.files.merge;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import dev.kmerge.codec.Row;
import dev.kmerge.plan.JoinPlan;
import dev.kmerge.plan.KeyReader;
import dev.kmerge.problem.Failure;
import dev.kmerge.spec.Join;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks {@code validate} before any row is written. As in pandas, a repeated key breaks it whether or not it has a
 * partner; beside a condition, as on topics, only rows that pass it count.
 */
final class Validation {
    private Validation() {}

    static void check(Join.Validate validate, JoinPlan plan, FileSide left, RightRows right) {
        Repeats leftRepeats = new Repeats(plan.leftKey());
        Repeats rightRepeats = new Repeats(plan.rightKey());
        if (plan.condition() == null) {
            if (validate.uniqueRight()) {
                right.all()
                        .forEach(row -> rightRepeats.add(
                                plan.rightKey().read(right.side().avroOf(row.line(), row.cells())), 0, row.line()));
            }
            if (validate.uniqueLeft()) {
                left.sheet()
                        .scan(
                                left::isMatched,
                                (line, cells) ->
                                        leftRepeats.add(plan.leftKey().read(left.avroOf(line, cells)), 0, line));
            }
        } else if (validate != Join.Validate.MANY_TO_MANY) {
            left.sheet().scan(left::isMatched, (line, cells) -> {
                Row row = left.avroOf(line, cells);
                byte[] key = plan.leftKey().read(row);
                IntList partners = right.partnersOf(row);
                for (int i = 0; i < partners.size(); i++) {
                    if (validate.uniqueLeft()) {
                        leftRepeats.add(key, partners.getInt(i), line);
                    }
                }
                if (validate.uniqueRight() && partners.size() > 1) {
                    rightRepeats.addOnce(key, right.at(partners));
                }
            });
        }
        String broken = Stream.of(leftRepeats.describe(left, validate), rightRepeats.describe(right.side(), validate))
                .flatMap(Optional::stream)
                .collect(joining("\n"));
        if (!broken.isEmpty()) {
            throw new Failure(broken);
        }
    }

    /** The lines of each key of one side. */
    private static final class Repeats {
        private record Place(String key, int partner) {
            /** Latin-1 gives each byte a character, and so a key that a map can hold. */
            static Place of(byte[] key, int partner) {
                return new Place(new String(key, StandardCharsets.ISO_8859_1), partner);
            }
        }

        private final KeyReader reader;
        private final Map<Place, LongArrayList> lines = new LinkedHashMap<>();

        Repeats(KeyReader reader) {
            this.reader = reader;
        }

        /** Rows repeat each other where they have the same key and the same {@code partner}. */
        void add(byte @Nullable [] key, int partner, long line) {
            if (key != null) {
                lines.computeIfAbsent(Place.of(key, partner), _ -> new LongArrayList(1))
                        .add(line);
            }
        }

        void addOnce(byte @Nullable [] key, List<FileRow> rows) {
            if (key != null && !lines.containsKey(Place.of(key, 0))) {
                rows.forEach(row -> add(key, 0, row.line()));
            }
        }

        Optional<String> describe(FileSide side, Join.Validate validate) {
            Set<RepeatedKey> repeated = new LinkedHashSet<>();
            lines.forEach((place, found) -> {
                if (found.size() > 1) {
                    repeated.add(new RepeatedKey(
                            reader.text(place.key().getBytes(StandardCharsets.ISO_8859_1)),
                            found.size(),
                            List.copyOf(found.subList(0, Math.min(found.size(), RepeatedKey.MOST_LINES)))));
                }
            });
            return repeated.isEmpty()
                    ? Optional.empty()
                    : Optional.of("The merge is not " + Ascii.toLowerCase(validate.name()) + ", since keys repeat in "
                            + side.sheet().file().name() + ":" + RepeatedKey.list(repeated));
        }
    }
}
