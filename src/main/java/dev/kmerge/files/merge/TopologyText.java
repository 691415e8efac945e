package dev.kmerge.files.merge;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.kmerge.codec.Types;
import dev.kmerge.files.infer.FileColumn;
import dev.kmerge.files.infer.FileProfile;
import dev.kmerge.files.read.AvroNames;
import dev.kmerge.files.read.DataFile;
import dev.kmerge.files.read.JsonSheet;
import dev.kmerge.files.read.Sheet;
import dev.kmerge.problem.Visible;
import dev.kmerge.spec.AsOf;
import dev.kmerge.spec.Join;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** Writes a join of two files as the topology file that runs it on topics. */
public final class TopologyText {
    private static final Pattern PLAIN = Pattern.compile("(?!null$|Null$|NULL$)\\w[\\w.-]*");

    private TopologyText() {}

    /** The topology for the topics that {@code load} makes of the files, under the commands that make them. */
    public static String of(DataFile leftFile, DataFile rightFile, FileJoin.Request request, Consumer<String> notes) {
        Join asked = request.read(rightFile);
        Sheet left = Sheet.of(leftFile, true, notes);
        Sheet right = Sheet.of(rightFile, true, notes);
        Join join = ColumnRenaming.of(asked, name -> onTopic(left, name), name -> onTopic(right, name));
        Map<String, Object> options = new LinkedHashMap<>();
        AsOf asOf = join.asOf();
        if (asOf != null) {
            putSides(options, "on", List.of(asOf.leftOn()), List.of(asOf.rightOn()));
        }
        putSides(options, asOf == null ? "on" : "by", join.leftKeys(), join.rightKeys());
        request.options().forEach((key, value) -> {
            if (!key.matches("(left_|right_)?(on|by)")) {
                options.put(key, value);
            }
        });
        options.computeIfPresent("columns", (key, value) -> join.columns());
        options.computeIfPresent("rename", (key, value) -> Maps.transformValues(join.rename(), AvroNames::of));
        if (needsNumberKeys(asked, left, right, notes)) {
            options.put(
                    "normalize",
                    Sets.union(join.normalize(), Set.of(Join.Normalize.NUMBER)).stream()
                            .map(step -> Ascii.toLowerCase(step.name()))
                            .toList());
        }
        if (request.dropDuplicates() || !request.grouping().equals(Grouping.NONE)) {
            notes.accept("--drop-duplicates, --group-by and --agg are for files only, and are not in the topology.");
        }
        String stream = topicOf(leftFile, "stream");
        String table =
                topicOf(rightFile, "table") + (topicOf(rightFile, "table").equals(stream) ? "-table" : "");
        return "# To fill the topics from the files:\n" + commands(stream, leftFile) + commands(table, rightFile)
                + "name: " + yaml(stream + "-" + table) + "\nstream: " + source(stream)
                + "\njoins:\n  - " + request.verb() + ":\n      table: " + source(table) + "\n"
                + options.entrySet().stream()
                        .map(option -> "      " + option.getKey() + ": " + yaml(option.getValue()) + "\n")
                        .collect(joining())
                + "output: {topic: " + yaml(stream + "-enriched") + "}\n";
    }

    private static String topicOf(DataFile file, String otherwise) {
        return file.stem().matches(".*[A-Za-z0-9].*") ? file.stem() : otherwise;
    }

    private static String onTopic(Sheet sheet, String name) {
        int column = sheet.require(name);
        String typed = sheet.columns().get(column);
        return sheet instanceof JsonSheet && typed.contains(".")
                ? typed
                : AvroNames.of(sheet.columns()).get(column);
    }

    /** Files compare 07005 and 7005 as numbers, where a topic keeps the first as text. */
    private static boolean needsNumberKeys(Join join, Sheet left, Sheet right, Consumer<String> notes) {
        List<OutputColumn> keys = OutputColumn.keysOf(join, left, right);
        FileProfile ours =
                new FileProfile(left, keys.stream().map(OutputColumn::left).collect(toSet())::contains, notes);
        FileProfile theirs =
                new FileProfile(right, keys.stream().map(OutputColumn::right).collect(toSet())::contains, notes);
        return keys.stream().anyMatch(key -> {
            List<FileColumn> pair = List.of(ours.column(key.left()), theirs.column(key.right()));
            return pair.stream().anyMatch(column -> column.type().getType() == Schema.Type.STRING)
                    && (pair.stream().allMatch(FileColumn::holdsNumbers)
                            || pair.stream()
                                    .anyMatch(column ->
                                            Set.of("long", "double").contains(Types.describe(column.type()))));
        });
    }

    private static void putSides(Map<String, Object> options, String key, List<String> left, List<String> right) {
        if (!left.equals(right)) {
            options.put("left_" + key, left);
            options.put("right_" + key, right);
        } else if (!left.isEmpty()) {
            options.put(key, left);
        }
    }

    private static String commands(String topic, DataFile file) {
        String word = Stream.concat(Stream.of(file.argument()), file.dialect().options())
                .map(Visible::shellWord)
                .collect(joining(" "));
        return "#   kmerge schema %1$s > %2$s.avsc && kmerge load %2$s %1$s\n".formatted(word, topic);
    }

    private static String source(String topic) {
        return "{topic: " + yaml(topic) + ", schema: " + yaml(topic + ".avsc") + "}";
    }

    private static String yaml(Object value) {
        if (value instanceof List<?> list) {
            return list.size() == 1
                    ? yaml(list.get(0))
                    : list.stream().map(TopologyText::yaml).collect(joining(", ", "[", "]"));
        } else if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> yaml(entry.getKey()) + ": " + yaml(entry.getValue()))
                    .collect(joining(", ", "{", "}"));
        }
        String text = value.toString();
        return PLAIN.matcher(text).matches() ? text : TextNode.valueOf(text).toString();
    }
}
