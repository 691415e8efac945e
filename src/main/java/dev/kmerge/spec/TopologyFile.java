package dev.kmerge.spec;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.kmerge.problem.Failure;
import dev.kmerge.problem.Mistakes;
import dev.kmerge.problem.Misuse;
import dev.kmerge.spec.Source.Envelope;
import dev.kmerge.spec.Source.KeyFormat;
import java.io.StringReader;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionEndEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.nodes.Node;

/** Reads a topology file. */
public final class TopologyFile {
    public static final List<String> KEYS = List.of("name", "stream", "joins", "output", "unmatched");
    public static final List<String> STREAM_KEYS =
            List.of("topic", "format", "schema", "envelope", "key_column", "key_format", "start");
    public static final List<String> TABLE_KEYS =
            List.of("topic", "format", "schema", "envelope", "key_column", "key_format", "primary_key");
    public static final List<String> SINK_KEYS = List.of("topic", "format");

    // Kafka allows 249 characters; a job's name must leave room for the endings of its internal topics.
    private static final int LONGEST_TOPIC = 249;
    private static final int LONGEST_NAME = 200;
    private static final int MOST_JOINS = 32;

    private final Path file;
    private final Mistakes mistakes;
    private final Map<String, String> roleByTopic = new HashMap<>();

    private TopologyFile(Path file, Mistakes mistakes) {
        this.file = file;
        this.mistakes = mistakes;
    }

    /**
     * The job as far as it can be made out, so that its columns can be checked too. Whatever is wrong is added to
     * {@code mistakes}, which the caller must heed.
     */
    public static Job read(Path file, Mistakes mistakes) {
        return new TopologyFile(file, mistakes).job();
    }

    private Node parse() {
        String text;
        try {
            text = TextFile.read(file);
        } catch (Failure e) {
            throw new Misuse(String.valueOf(e.getMessage()));
        }
        try {
            LoaderOptions options = new LoaderOptions();
            options.setMergeOnCompose(true);
            Yaml yaml = new Yaml(options);
            refuseCycles(yaml.parse(new StringReader(text)), mistakes);
            Node root = yaml.compose(new StringReader(text));
            if (root != null) {
                return root;
            }
            mistakes.add(1, "the file is empty; it needs 'name', 'stream', 'joins' and 'output'.");
        } catch (MarkedYAMLException e) {
            mistakes.add(e.getProblemMark().getLine() + 1, "this is not valid YAML: " + e.getProblem() + ".");
        } catch (YAMLException e) {
            mistakes.add(1, "this is not valid YAML: " + e.getMessage() + ".");
        }
        throw mistakes.misuse();
    }

    private Job job() {
        Section top = new Section("a topology", parse(), KEYS, mistakes);
        top.require("name", "stream", "joins", "output");
        String name = kafkaName(top, "name", LONGEST_NAME);
        Source stream = source(top.section("stream", STREAM_KEYS), "the stream");
        List<Join> joins = joins(top);
        Sink output = sink(top.section("output", SINK_KEYS), "the output", new Sink("", stream.format()));
        Sink usual = new Sink(output.topic() + "-unmatched", stream.format());
        Section given = top.section("unmatched", SINK_KEYS);
        if (given == null || !given.has("topic")) {
            claim(top, "output", usual.topic(), "the unmatched topic");
        }
        Sink unmatched = sink(given, "the unmatched topic", usual);
        roleByTopic.keySet().stream()
                .filter(topic -> topic.startsWith(name + "-kmerge-"))
                .forEach(topic -> top.mistake(
                        "name",
                        "'" + topic + "' would be taken for one of the job's internal topics; choose another name."));
        return new Job(name, stream, joins, output, unmatched);
    }

    private List<Join> joins(Section top) {
        List<Section> entries = top.sections("joins", List.of(JoinReader.MERGE, JoinReader.MERGE_ASOF));
        if (top.has("joins") && (entries.isEmpty() || entries.size() > MOST_JOINS)) {
            top.mistake("joins", "'joins' takes from 1 to " + MOST_JOINS + " entries.");
        }
        List<Join> joins = new ArrayList<>();
        for (Section entry : entries.subList(0, Math.min(entries.size(), MOST_JOINS))) {
            if (entry.keys().size() != 1) {
                entry.mistake(
                        "",
                        "each entry of 'joins' is one 'merge' or one 'merge_asof', with its keys indented below it.");
                break; // later joins build on this one's columns
            }
            String verb = entry.keys().iterator().next();
            Section section = requireNonNull(entry.section(verb, JoinReader.keysOf(verb)));
            section.require("table");
            Join join = new JoinReader(section).join(verb, source(section.section("table", TABLE_KEYS), "a table"));
            if (join.how().keepsRight() && joins.size() < entries.size() - 1) {
                section.mistake("how", "only the last join can be 'right' or 'outer'.");
            }
            if (!join.name().isEmpty()
                    && joins.stream().anyMatch(other -> other.name().equals(join.name()))) {
                section.mistake("name", "two joins are called '" + join.name() + "'; give each a 'name' of its own.");
            }
            joins.add(join);
        }
        return joins;
    }

    private Source source(@Nullable Section section, String role) {
        if (section == null) {
            return Source.plain("", Format.AVRO, null);
        }
        section.require("topic");
        Format format = section.choice("format", Section.spellings(Format.class, '-'));
        if (!section.has("schema") && (format != null ? format != Format.AVRO_CONFLUENT : !section.has("format"))) {
            section.mistake("schema", role + " needs a 'schema'; only avro-confluent can do without.");
        }
        Envelope envelope = section.choice("envelope", Section.spellings(Envelope.class, '-'), Envelope.NONE);
        if (envelope == Envelope.CONNECT && format != Format.JSON) {
            section.mistake("envelope", "the 'connect' envelope is JSON; add 'format: json'.");
        }
        if (section.has("key_format") && !section.has("key_column")) {
            section.mistake("key_format", "'key_format' needs a 'key_column' to put the key in.");
        }
        return new Source(
                topic(section, role),
                requireNonNullElse(format, Format.AVRO),
                schema(section),
                envelope,
                section.text("key_column"),
                section.choice("key_format", Section.spellings(KeyFormat.class, '-'), KeyFormat.STRING),
                section.texts("primary_key"),
                start(section),
                section.lines());
    }

    private @Nullable Schema schema(Section section) {
        String name = section.text("schema");
        try {
            return name == null ? null : SchemaFile.read(file.resolveSibling(name));
        } catch (Failure | InvalidPathException e) {
            section.mistake("schema", String.valueOf(e.getMessage()));
            return null;
        }
    }

    private static Instant start(Section section) {
        String text = requireNonNullElse(section.text("start"), "earliest");
        try {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "earliest" -> Source.EARLIEST;
                case "latest" -> Source.LATEST;
                default ->
                    Instant.ofEpochMilli(OffsetDateTime.parse(text.replace(' ', 'T'))
                            .toInstant()
                            .toEpochMilli());
            };
        } catch (DateTimeParseException | ArithmeticException e) {
            section.mistake(
                    "start",
                    "'start' is earliest, latest or an instant with its zone, such as 2026-03-01T08:00:00Z, not '"
                            + text + "'.");
            return Source.EARLIEST;
        }
    }

    private Sink sink(@Nullable Section section, String role, Sink usual) {
        if (section == null) {
            return usual;
        }
        if (usual.topic().isEmpty()) {
            section.require("topic");
        }
        return new Sink(
                section.has("topic") ? topic(section, role) : usual.topic(),
                section.choice("format", Section.spellings(Format.class, '-'), usual.format()));
    }

    private String topic(Section section, String role) {
        String topic = kafkaName(section, "topic", LONGEST_TOPIC);
        claim(section, "topic", topic, role);
        return topic;
    }

    /** A topic has one role, though it may be the table of several joins. */
    private void claim(Section section, String key, String topic, String role) {
        String other = roleByTopic.putIfAbsent(topic, role);
        if (!topic.isEmpty() && other != null && !other.equals(role)) {
            section.mistake(key, "'" + topic + "' is already " + other + ", so it cannot also be " + role + ".");
        }
    }

    private static String kafkaName(Section section, String key, int longest) {
        String name = section.text(key);
        if (name != null && (!name.matches("[\\w.-]{1," + longest + "}") || name.matches("\\.\\.?"))) {
            section.mistake(
                    key,
                    "Kafka cannot use '%s' as a name: it takes up to %d letters, digits, '.', '_' and '-'."
                            .formatted(name, longest));
        }
        return requireNonNullElse(name, "");
    }

    /** SnakeYAML never finishes merging a mapping into itself. */
    private static void refuseCycles(Iterable<Event> events, Mistakes mistakes) {
        Deque<String> enclosing = new ArrayDeque<>();
        Multiset<String> anchors = HashMultiset.create();
        for (Event event : events) {
            switch (event) {
                case CollectionStartEvent start -> {
                    enclosing.push(Strings.nullToEmpty(start.getAnchor()));
                    anchors.add(enclosing.element());
                }
                case CollectionEndEvent _ -> anchors.remove(enclosing.pop());
                case AliasEvent alias
                when anchors.contains(alias.getAnchor()) -> {
                    mistakes.add(
                            alias.getStartMark().getLine() + 1,
                            "'*" + alias.getAnchor()
                                    + "' stands inside the value that it names; nothing can contain itself.");
                    throw mistakes.misuse();
                }
                default -> {}
            }
        }
    }
}
