package dev.kmerge.spec;

import static java.util.Objects.requireNonNullElse;

import dev.kmerge.problem.Mistakes;
import dev.kmerge.problem.Nearest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * One YAML mapping, read key by key. A wrong value is noted and read as absent, so that reading goes on to the next
 * mistake. Scalars are taken as typed: {@code on} is never a boolean, nor {@code 1:1} a number.
 */
final class Section {
    private final String title;
    private final Mistakes mistakes;
    private final Map<String, Node> values = new LinkedHashMap<>();
    private final Lines lines;

    /** A section with the given keys, or with any where {@code keys} is null. */
    Section(String title, Node node, @Nullable List<String> keys, Mistakes mistakes) {
        this.title = title;
        this.mistakes = mistakes;
        Map<String, Integer> byKey = new HashMap<>();
        this.lines = new Lines(lineOf(node), byKey);
        if (!(node instanceof MappingNode mapping)) {
            mistakes.add(
                    lineOf(node),
                    title + " must be a mapping, such as {" + (keys == null ? "a" : keys.get(0)) + ": ...}.");
            return;
        }
        for (NodeTuple entry : mapping.getValue()) {
            int line = lineOf(entry.getKeyNode());
            String key = entry.getKeyNode() instanceof ScalarNode scalar ? scalar.getValue() : "?";
            if (keys != null && !keys.contains(key)) {
                mistakes.add(line, title + " has no key '" + key + "'. " + Nearest.hint(key, keys));
            } else if (byKey.putIfAbsent(key, line) != null) {
                mistakes.add(line, "'" + key + "' is given twice in " + title + ".");
            } else if (!isNull(entry.getValueNode())) {
                values.put(key, entry.getValueNode());
            }
        }
    }

    static int lineOf(Node node) {
        return node.getStartMark() == null ? 0 : node.getStartMark().getLine() + 1;
    }

    private static boolean isNull(Node node) {
        return node.getTag().equals(Tag.NULL);
    }

    Lines lines() {
        return lines;
    }

    Set<String> keys() {
        return values.keySet();
    }

    boolean has(String key) {
        return values.containsKey(key);
    }

    void mistake(String key, String sentence) {
        mistakes.add(lines.of(key), sentence);
    }

    void require(String... keys) {
        for (String key : keys) {
            if (!has(key)) {
                mistake(key, title + " needs '" + key + "'.");
            }
        }
    }

    @Nullable
    Section section(String key, @Nullable List<String> keys) {
        Node node = values.get(key);
        return node == null ? null : new Section("'" + key + "'", node, keys, mistakes);
    }

    /** The sections in a list. One alone is a list of one. */
    List<Section> sections(String key, List<String> keys) {
        return items(key).stream()
                .map(item -> new Section("an entry of '" + key + "'", item, keys, mistakes))
                .toList();
    }

    @Nullable
    String text(String key) {
        Node node = values.get(key);
        if (node instanceof ScalarNode scalar) {
            return scalar.getValue();
        }
        if (node != null) {
            mistake(key, "'" + key + "' takes one value, not a list or a mapping.");
        }
        return null;
    }

    /** One value or a list of them; a null among them is empty text. */
    List<String> texts(String key) {
        List<String> texts = new ArrayList<>();
        for (Node item : items(key)) {
            if (item instanceof ScalarNode scalar) {
                texts.add(isNull(scalar) ? "" : scalar.getValue());
            } else {
                mistake(key, "'" + key + "' takes a name or a list of names.");
            }
        }
        return texts;
    }

    private List<Node> items(String key) {
        Node node = values.get(key);
        if (node instanceof SequenceNode sequence) {
            return sequence.getValue();
        }
        return node == null ? List.of() : List.of(node);
    }

    <T> @Nullable T choice(String key, Map<String, T> choices) {
        String text = text(key);
        return text == null ? null : choose(key, text, choices);
    }

    <T> T choice(String key, Map<String, T> choices, T otherwise) {
        return requireNonNullElse(choice(key, choices), otherwise);
    }

    <T> @Nullable T choose(String key, String text, Map<String, T> choices) {
        T chosen = choices.get(text.toLowerCase(Locale.ROOT));
        if (chosen == null) {
            mistake(key, "'" + key + "' cannot be '" + text + "'. " + Nearest.hint(text, choices.keySet()));
        }
        return chosen;
    }

    Duration duration(String key, Duration otherwise) {
        String text = text(key);
        Optional<Duration> duration = text == null ? Optional.of(otherwise) : Durations.parse(text);
        if (duration.isEmpty()) {
            mistake(key, "'" + key + "' takes a duration such as " + Durations.EXAMPLES + ", not '" + text + "'.");
        }
        return duration.orElse(otherwise);
    }

    /** An enum's constants by their lower-case names, with {@code joint} between the words. */
    static <E extends Enum<E>> Map<String, E> spellings(Class<E> type, char joint) {
        Map<String, E> spellings = new LinkedHashMap<>();
        for (E constant : type.getEnumConstants()) {
            spellings.put(constant.name().toLowerCase(Locale.ROOT).replace('_', joint), constant);
        }
        return spellings;
    }
}
