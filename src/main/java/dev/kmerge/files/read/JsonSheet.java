package dev.kmerge.files.read;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.function.ObjLongConsumer;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The objects of a JSON Lines file, or of one JSON array. Its columns are all their keys, in the order first seen. */
public final class JsonSheet implements Sheet {
    private static final int DEEPEST = 64;
    public static final ObjectMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(DEEPEST)
                            .maxStringLength(LONGEST_ROW)
                            .build())
                    .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private final DataFile file;
    private final boolean flat;
    private final Map<String, Integer> places = new LinkedHashMap<>();
    private final List<JsonContent> types = new ArrayList<>();
    private final List<String> columns;

    JsonSheet(DataFile file, boolean flat) {
        this.file = file;
        this.flat = flat;
        objects((object, line) -> fields("", object, (name, value) -> {
            if (places.putIfAbsent(name, types.size()) == null) {
                types.add(new JsonContent());
            }
            if (types.size() > MOST_COLUMNS) {
                throw file.failure(line, "there are more than " + MOST_COLUMNS + " columns.");
            }
            types.get(requireNonNull(places.get(name))).add(value);
        }));
        columns = List.copyOf(places.keySet());
    }

    @Override
    public DataFile file() {
        return file;
    }

    @Override
    public List<String> columns() {
        return columns;
    }

    @Override
    public @Nullable Schema declared(int column) {
        return types.get(column).declared(AvroNames.ofRecord(file.stem()) + "_" + column);
    }

    @Override
    public void scan(IntPredicate wanted, Visitor visitor) {
        objects((object, line) -> {
            @Nullable String[] cells = new String[columns.size()];
            fields("", object, (name, value) -> {
                Integer column = places.get(name);
                if (column == null) {
                    throw file.failure(line, "the file changed while it was read.");
                } else if (wanted.test(column)) {
                    cells[column] = cell(value);
                }
            });
            visitor.row(line, cells);
        });
    }

    /** A value as CSV holds it: text without its quotes, and anything else as JSON. */
    public static @Nullable String cell(JsonNode value) {
        if (value.isNull()) {
            return null;
        } else if (value.isBigDecimal()
                && value.decimalValue().scale() > 0
                && value.decimalValue().scale() < 30) {
            return value.decimalValue().toPlainString();
        }
        return value.isValueNode() ? value.asText() : value.toString();
    }

    private void fields(String prefix, JsonNode object, BiConsumer<String, JsonNode> each) {
        for (Map.Entry<String, JsonNode> field : object.properties()) {
            if (flat && field.getValue().isObject() && !field.getValue().isEmpty()) {
                fields(prefix + field.getKey() + ".", field.getValue(), each);
            } else {
                each.accept(prefix.isEmpty() ? field.getKey() : prefix + field.getKey(), field.getValue());
            }
        }
    }

    private void objects(ObjLongConsumer<JsonNode> each) {
        file.read(text -> {
            JsonParser parser = JSON.createParser(text);
            long line = 1;
            try (parser) {
                for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                    line = parser.currentTokenLocation().getLineNr();
                    if (token == JsonToken.START_OBJECT) {
                        each.accept(JSON.readTree(parser), line);
                        line = 0;
                    } else if (token != JsonToken.END_ARRAY
                            && !(token == JsonToken.START_ARRAY
                                    && parser.getParsingContext().getNestingDepth() == 1)) {
                        throw file.failure(line, "each row must be a JSON object.");
                    }
                }
            } catch (JsonProcessingException e) {
                throw file.failure(
                        line > 0 ? line : parser.currentLocation().getLineNr(),
                        e instanceof StreamConstraintsException
                                ? "the row is nested more than " + DEEPEST + " deep, or holds an over-long value."
                                : "the row is not valid JSON: "
                                        + e.getOriginalMessage().replaceFirst("(?s)(:| \\(start marker).*", "") + ".");
            }
            return line;
        });
    }
}
