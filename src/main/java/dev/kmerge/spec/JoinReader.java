package dev.kmerge.spec;

import static java.util.Objects.requireNonNullElse;

import dev.kmerge.problem.Mistakes;
import dev.kmerge.spec.AsOf.Direction;
import dev.kmerge.spec.AsOf.Span;
import dev.kmerge.spec.Join.How;
import dev.kmerge.spec.Join.Normalize;
import dev.kmerge.spec.Join.Placement;
import dev.kmerge.spec.Join.Validate;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;

/** Reads the keys of one {@code merge} or {@code merge_asof}, from a topology file or from a command's options. */
public final class JoinReader {
    public static final String MERGE = "merge";
    public static final String MERGE_ASOF = "merge_asof";

    private static final List<String> COMMON_KEYS = List.of(
            "table",
            "name",
            "on",
            "left_on",
            "right_on",
            "where",
            "indicator",
            "suffixes",
            "columns",
            "rename",
            "normalize",
            "wait",
            "placement");
    private static final List<String> MERGE_KEYS = List.of("how", "validate", "right_only_after");
    private static final List<String> ASOF_KEYS =
            List.of("by", "left_by", "right_by", "direction", "allow_exact_matches", "tolerance", "history");

    private record Sides(List<String> left, List<String> right) {}

    private final Section section;

    JoinReader(Section section) {
        this.section = section;
    }

    /** The join that {@code options} describe, under a topology file's keys. Values are text, lists or maps. */
    public static Join read(String verb, Map<String, ?> options, Source table, Mistakes mistakes) {
        Section section = new Section(verb, new Yaml().represent(options), keysOf(verb), mistakes);
        return new JoinReader(section).join(verb, table);
    }

    /** The keys that a {@link #MERGE} or a {@link #MERGE_ASOF} takes. */
    public static List<String> keysOf(String verb) {
        return Stream.concat(COMMON_KEYS.stream(), (verb.equals(MERGE) ? MERGE_KEYS : ASOF_KEYS).stream())
                .toList();
    }

    Join join(String verb, Source table) {
        boolean isAsOf = verb.equals(MERGE_ASOF);
        Sides keys = sides(isAsOf ? "by" : "on");
        if (!isAsOf
                && Stream.of("on", "left_on", "right_on", "where")
                        .allMatch(key -> section.texts(key).isEmpty())) {
            section.mistake("on", "a merge needs 'on', or 'left_on' and 'right_on', or 'where'.");
        }
        How how = isAsOf ? How.LEFT : how();
        Placement placement = section.choice("placement", Section.spellings(Placement.class, '_'));
        if (placement == Placement.BROADCAST && how.keepsRight()) {
            section.mistake("placement", "'broadcast' is for inner and left joins; use 'partitioned'.");
        }
        List<String> suffixes = suffixes();
        return new Join(
                requireNonNullElse(section.text("name"), table.topic()),
                table,
                keys.left(),
                keys.right(),
                section.text("where"),
                how,
                validate(),
                indicator(),
                suffixes.get(0),
                suffixes.get(1),
                section.has("columns") ? section.texts("columns") : null,
                rename(),
                normalize(),
                section.duration("wait", Duration.ofSeconds(5)),
                section.duration("right_only_after", Duration.ofMinutes(1)),
                placement,
                isAsOf ? asOf() : null,
                section.lines());
    }

    /** The columns of {@code key}, or of its {@code left_} and {@code right_} pair. */
    private Sides sides(String key) {
        String leftKey = "left_" + key;
        String rightKey = "right_" + key;
        if (section.has(key)) {
            if (section.has(leftKey) || section.has(rightKey)) {
                section.mistake(key, "give either '%s', or '%s' and '%s', not both.".formatted(key, leftKey, rightKey));
            }
            return new Sides(section.texts(key), section.texts(key));
        }
        List<String> left = section.texts(leftKey);
        List<String> right = section.texts(rightKey);
        if (left.size() != right.size()) {
            section.mistake(
                    section.has(leftKey) ? leftKey : rightKey,
                    "'%s' and '%s' must name as many columns, but name %d and %d."
                            .formatted(leftKey, rightKey, left.size(), right.size()));
            return new Sides(List.of(), List.of());
        }
        return new Sides(left, right);
    }

    private How how() {
        Map<String, How> choices = Section.spellings(How.class, '_');
        choices.put("full", How.OUTER);
        return section.choice("how", choices, How.INNER);
    }

    private Validate validate() {
        Map<String, Validate> choices = Section.spellings(Validate.class, '_');
        choices.put("m:m", Validate.MANY_TO_MANY);
        choices.put("m:1", Validate.MANY_TO_ONE);
        choices.put("1:1", Validate.ONE_TO_ONE);
        choices.put("1:m", Validate.ONE_TO_MANY);
        return section.choice("validate", choices, Validate.MANY_TO_MANY);
    }

    private @Nullable String indicator() {
        String text = section.text("indicator");
        if (text == null) {
            return null;
        }
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes" -> "_merge";
            case "false", "no" -> null;
            default -> text;
        };
    }

    private List<String> suffixes() {
        List<String> suffixes = section.texts("suffixes");
        if (suffixes.size() == 2) {
            return suffixes;
        }
        if (section.has("suffixes")) {
            section.mistake("suffixes", "'suffixes' takes two, for the left and the right side, such as [_x, _y].");
        }
        return List.of("_x", "_y");
    }

    private Map<String, String> rename() {
        Map<String, String> names = new LinkedHashMap<>();
        Section pairs = section.section("rename", null);
        if (pairs != null) {
            pairs.keys().forEach(old -> names.put(old, requireNonNullElse(pairs.text(old), old)));
        }
        return names;
    }

    private Set<Normalize> normalize() {
        Set<Normalize> steps = EnumSet.noneOf(Normalize.class);
        for (String text : section.texts("normalize")) {
            Normalize step = text.equals("none")
                    ? null
                    : section.choose("normalize", text, Section.spellings(Normalize.class, '_'));
            if (step != null) {
                steps.add(step);
            }
        }
        return steps;
    }

    private @Nullable AsOf asOf() {
        Sides on = sides("on");
        Direction direction = section.choice("direction", Section.spellings(Direction.class, '_'), Direction.BACKWARD);
        boolean exact =
                section.choice("allow_exact_matches", new TreeMap<>(Map.of("true", true, "false", false)), true);
        Span tolerance = span("tolerance");
        Span history = span("history");
        if (on.left().size() != 1) {
            section.mistake(
                    "on",
                    "merge_asof needs one time column in 'on', or in 'left_on' and 'right_on'; equal keys go in 'by'.");
            return null;
        }
        return new AsOf(on.left().get(0), on.right().get(0), direction, exact, tolerance, history);
    }

    private @Nullable Span span(String key) {
        String text = section.text(key);
        if (text == null || (key.equals("history") && text.equals("all"))) {
            return null;
        }
        if (text.matches("\\d{1,30}(\\.\\d{1,30})?([eE][-+]?\\d{1,2})?")) {
            return new Span(new BigDecimal(text), false);
        }
        Optional<Duration> duration = Durations.parse(text);
        if (duration.isEmpty()) {
            section.mistake(
                    key,
                    "'%s' takes a number that is not negative, or a duration such as %s, not '%s'."
                            .formatted(key, Durations.EXAMPLES, text));
        }
        return duration.map(found -> new Span(BigDecimal.valueOf(found.toNanos()), true))
                .orElse(null);
    }
}
