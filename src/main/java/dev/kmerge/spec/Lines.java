package dev.kmerge.spec;

import java.util.Arrays;
import java.util.Map;
import java.util.Objects;

/** Where a section and its keys stand in the file, for mistakes that are found after reading it. */
public record Lines(int first, Map<String, Integer> byKey) {
    public static final Lines NONE = new Lines(0, Map.of());

    /** The line of the first of these keys that is present, else of the section. */
    public int of(String... keys) {
        return Arrays.stream(keys)
                .map(byKey::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(first);
    }
}
