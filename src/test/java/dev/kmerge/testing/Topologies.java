package dev.kmerge.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.codec.json.JsonDecoder;
import dev.kmerge.codec.json.JsonEncoder;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.plan.Plan;
import dev.kmerge.spec.Join;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** Writes topology files, schemas and rows in few words. */
public final class Topologies {
    public static final String READING = "station:string? temp:int";
    public static final String STATION = "station:string zone:string";

    private Topologies() {}

    /** A record from columns such as {@code name:string}, where {@code ?} allows null and a type may be a logical one. */
    public static Schema schema(String columns) {
        String fields = Splitter.on(' ')
                .splitToStream(columns)
                .map(column -> {
                    List<String> parts = Splitter.on(':').limit(2).splitToList(column);
                    String name = parts.get(1).replace("?", "");
                    String type = name.startsWith("{")
                            ? name
                            : name.contains("timestamp")
                                    ? "{'type':'long','logicalType':'" + name + "'}"
                                    : name.equals("date") ? "{'type':'int','logicalType':'date'}" : "'" + name + "'";
                    return "{'name':'" + parts.get(0) + "','type':"
                            + (column.endsWith("?") ? "['null'," + type + "],'default':null" : type) + "}";
                })
                .collect(joining(","));
        return new Schema.Parser()
                .parse(("{'type':'record','name':'Row','fields':[" + fields + "]}").replace('\'', '"'));
    }

    /**
     * Writes the job {@code name}, whose topics are called name.readings, name.out and so on. In {@code joins}, each
     * {@code <topic: columns>} stands for the keys of a source.
     */
    public static Path write(Path folder, String name, String stream, String... joins) {
        String text = "name: " + name + "\nstream: {" + stream + "}\njoins:\n"
                + Arrays.stream(joins).map(join -> "  - " + join + "\n").collect(joining())
                + "output: {topic: " + name + ".out}\nunmatched: {topic: " + name + ".dead}\n";
        return save(
                folder.resolve(name + ".yaml"),
                Pattern.compile("<(\\w+): ([^<>]+)>").matcher(text).replaceAll(source -> {
                    String topic = name + "." + source.group(1);
                    save(
                            folder.resolve(topic + ".avsc"),
                            schema(source.group(2)).toString());
                    return "topic: " + topic + ", schema: " + topic + ".avsc";
                }));
    }

    /** A merge with the usual stations and these further keys. */
    public static String merge(String keys) {
        return "merge: {table: {<stations: " + STATION + ">}, " + keys + "}";
    }

    public static Path save(Path file, String text) {
        try {
            return Files.writeString(file, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Avro binary from a row's values, in the order of its columns and as JSON spells them, with single quotes. */
    public static byte[] encode(Schema schema, String values) {
        try {
            JsonNode cells = new ObjectMapper().readTree(("[" + values + "]").replace('\'', '"'));
            ObjectNode row = JsonNodeFactory.instance.objectNode();
            schema.getFields().forEach(field -> row.set(field.name(), cells.get(field.pos())));
            byte[] json = row.toString().getBytes(UTF_8);
            Output avro = new Output();
            new JsonDecoder(schema).decode(json, 0, json.length, avro);
            return avro.toArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A row's values with spaces between them, as in {@code coast 21 null}. */
    public static String decode(RowSchema rowSchema, byte[] avro) {
        Output json = new Output();
        new JsonEncoder(rowSchema.schema(), JsonEncoder.Times.NUMBERS)
                .encode(rowSchema.check(avro, 0).at(0), json);
        try {
            return new ObjectMapper()
                    .readTree(json.toArray())
                    .valueStream()
                    .map(cell -> cell.isContainerNode() ? cell.toString() : cell.asText())
                    .collect(joining(" "));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The schema of one of the job's source topics. */
    public static Schema schemaOf(Plan plan, String topic) {
        return Stream.concat(
                        Stream.of(plan.job().stream()),
                        plan.job().joins().stream().map(Join::table))
                .filter(source -> source.topic().equals(topic))
                .findFirst()
                .orElseThrow()
                .schema();
    }

    public static DeadLetter letter(byte[] avro) {
        return DeadLetter.read(new RowSchemas().of(DeadLetter.SCHEMA).check(avro, 0), List.of());
    }
}
