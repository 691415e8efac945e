package dev.kmerge.plan;

import com.google.common.collect.Iterables;
import dev.kmerge.spec.Join;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a join gives, by pandas' rules: all of the left side, then what is carried from the table. A key with
 * one name on both sides appears once, and other names on both sides get suffixes. The indicator follows these.
 */
public record OutputColumns(List<Named> left, List<Named> right) {
    /**
     * One output column.
     *
     * @param position where it stands on its own side
     * @param twin for a shared key, where it stands in the table; else -1
     */
    public record Named(String name, int position, int twin) {}

    /** The columns for sides with these column names. */
    public static OutputColumns of(Join join, List<String> leftNames, List<String> rightNames) {
        Set<String> shared = sharedKeys(join);
        shared.retainAll(leftNames);
        shared.retainAll(rightNames);
        List<String> carried = carried(join, rightNames);
        carried.removeAll(shared);
        Set<String> clashing = carried.stream()
                .map(name -> join.rename().getOrDefault(name, name))
                .collect(Collectors.toCollection(HashSet::new));
        clashing.retainAll(new HashSet<>(leftNames));

        List<Named> left = new ArrayList<>();
        for (String name : leftNames) {
            String suffix = clashing.contains(name) ? join.leftSuffix() : "";
            left.add(new Named(name + suffix, left.size(), shared.contains(name) ? rightNames.indexOf(name) : -1));
        }
        List<Named> right = new ArrayList<>();
        for (String name : carried) {
            String renamed = join.rename().getOrDefault(name, name);
            right.add(new Named(
                    renamed + (clashing.contains(renamed) ? join.rightSuffix() : ""), rightNames.indexOf(name), -1));
        }
        return new OutputColumns(left, right);
    }

    /** Says which name still stands twice, if one does. */
    public Optional<String> clash(@Nullable String indicator) {
        Set<String> seen = new HashSet<>();
        for (Named column : Iterables.concat(left, right)) {
            if (!seen.add(column.name())) {
                return Optional.of("two output columns would be called '" + column.name()
                        + "'; choose other 'suffixes', or 'rename' one.");
            }
        }
        return seen.contains(indicator)
                ? Optional.of("there is already a column '" + indicator + "'; give 'indicator' another name.")
                : Optional.empty();
    }

    private static Set<String> sharedKeys(Join join) {
        Set<String> shared = new HashSet<>();
        for (int i = 0; i < join.leftKeys().size(); i++) {
            if (join.leftKeys().get(i).equals(join.rightKeys().get(i))) {
                shared.add(join.leftKeys().get(i));
            }
        }
        if (join.asOf() != null && join.asOf().leftOn().equals(join.asOf().rightOn())) {
            shared.add(join.asOf().leftOn());
        }
        shared.removeIf(name -> !join.rename().getOrDefault(name, name).equals(name));
        return shared;
    }

    /** The keys that {@code columns} leaves out, then those it lists, in its order. */
    private static List<String> carried(Join join, List<String> rightNames) {
        List<String> listed = join.columns();
        if (listed == null) {
            return new ArrayList<>(rightNames);
        }
        List<String> keys = new ArrayList<>(join.rightKeys());
        if (join.asOf() != null) {
            keys.add(join.asOf().rightOn());
        }
        Stream<String> unlistedKeys = rightNames.stream()
                .filter(name -> !listed.contains(name)
                        && keys.stream().anyMatch(key -> key.equals(name) || key.startsWith(name + ".")));
        return Stream.concat(unlistedKeys, listed.stream().distinct().filter(rightNames::contains))
                .collect(Collectors.toCollection(ArrayList::new));
    }
}
