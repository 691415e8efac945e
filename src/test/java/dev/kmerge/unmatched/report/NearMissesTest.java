package dev.kmerge.unmatched.report;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NearMissesTest {
    private static @Nullable String suggest(String key, String... table) {
        return NearMisses.find(List.of(key), List.of(table)::forEach).get(0);
    }

    @ParameterizedTest
    @CsvSource({
        "'coast ',coast",
        "Coast,coast",
        "'co\tast\u200b',coast",
        "valey,valley",
        "vallley,valley",
        "vlaley,valley",
        "vallay,valley",
        "'Valey ',valley",
        "007,7",
        "7,007",
        "7.0,7",
        "S-01,s1",
        "Zurich,Zürich",
        "new york,new_york",
        "statoin-12,station-12"
    })
    void aNearMissGetsItsStation(String key, String station) {
        assertThat(suggest(key, "ridge", station, "70")).isEqualTo(station);
    }

    @ParameterizedTest
    @CsvSource({"station-17,station-18", "station-1,station-12", "JFK,JFX", "70,7", "-7,7", "1.05,1.5", "valy,valley"})
    void anotherStationIsNoNearMiss(String key, String station) {
        assertThat(suggest(key, station)).isNull();
    }

    @Test
    void aSpellingBeatsATypoAndAmbiguityGivesNothing() {
        assertThat(suggest("Coast", "boast", "coast", "roast")).isEqualTo("coast");
        assertThat(suggest("coast", "boast", "roast")).isNull();
        assertThat(suggest("coast", "Coast", "coast", "COAST")).isNull();
    }

    @Test
    void theIndexFindsWhatAllPairsWould() {
        Random random = new Random(5);
        Supplier<String> word = () -> random.ints(5 + random.nextInt(3), 'a', 'e')
                .mapToObj(Character::toString)
                .collect(joining());
        Set<String> table = Stream.generate(word).limit(300).collect(toSet());
        List<String> keys = Stream.generate(word).limit(1000).toList();
        List<@Nullable String> found = NearMisses.find(keys, table::forEach);
        for (int i = 0; i < keys.size(); i++) {
            String key = keys.get(i);
            List<String> near = table.stream()
                    .filter(station -> isOneEditFrom(key, station))
                    .toList();
            assertThat(found.get(i)).as(key).isEqualTo(near.size() == 1 && !table.contains(key) ? near.get(0) : null);
        }
        assertThat(found.stream().filter(Objects::nonNull).count()).isGreaterThan(100);
    }

    private static boolean isOneEditFrom(String key, String station) {
        return new LevenshteinDistance(1).apply(key, station) == 1
                || IntStream.range(1, key.length())
                        .mapToObj(
                                i -> key.substring(0, i - 1) + key.charAt(i) + key.charAt(i - 1) + key.substring(i + 1))
                        .anyMatch(station::equals);
    }
}
