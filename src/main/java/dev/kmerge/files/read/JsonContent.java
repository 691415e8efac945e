package dev.kmerge.files.read;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import dev.kmerge.codec.Types;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The Avro type that fits all the JSON values seen in one place. */
final class JsonContent {
    private static final int MOST_FIELDS = 1000;

    private final Set<Schema.Type> seen = EnumSet.noneOf(Schema.Type.class);
    private final Map<String, JsonContent> fields = new LinkedHashMap<>();
    private @Nullable JsonContent items;
    private long count;

    /** For the items of arrays: how many there were, nulls included. */
    private long slots;

    void add(JsonNode value) {
        if (value.isNull()) {
            return;
        }
        count++;
        seen.add(
                switch (value.getNodeType()) {
                    case OBJECT -> Schema.Type.RECORD;
                    case ARRAY -> Schema.Type.ARRAY;
                    case BOOLEAN -> Schema.Type.BOOLEAN;
                    case NUMBER ->
                        !value.isIntegralNumber()
                                ? Schema.Type.DOUBLE
                                : value.canConvertToLong() ? Schema.Type.LONG : Schema.Type.BYTES;
                    default -> Schema.Type.STRING;
                });
        if (value.isArray()) {
            JsonContent item = items == null ? new JsonContent() : items;
            items = item;
            value.forEach(item::add);
            item.slots += value.size();
        }
        for (Map.Entry<String, JsonNode> field : value.properties()) {
            if (fields.size() <= MOST_FIELDS) {
                fields.computeIfAbsent(field.getKey(), _ -> new JsonContent()).add(field.getValue());
            }
        }
    }

    /** See {@link Sheet#declared}. Nested values that no one Avro type fits are kept as their JSON text. */
    @Nullable
    Schema declared(String name) {
        if (seen.contains(Schema.Type.RECORD)
                || seen.contains(Schema.Type.ARRAY)
                || seen.contains(Schema.Type.STRING)) {
            return requireNonNullElse(schema(name, count), Schema.create(Schema.Type.STRING));
        }
        return null;
    }

    /** Null where no type fits. It is nullable unless it was there in each of its {@code places}. */
    private @Nullable Schema schema(String name, long places) {
        Schema schema;
        if (seen.size() > 1) {
            schema = seen.equals(EnumSet.of(Schema.Type.LONG, Schema.Type.DOUBLE))
                    ? Schema.create(Schema.Type.DOUBLE)
                    : null;
        } else if (items != null) {
            Schema item = items.schema(name, items.slots);
            schema = item == null ? null : Schema.createArray(item);
        } else if (seen.contains(Schema.Type.RECORD)) {
            schema = record(name);
        } else {
            // BYTES stands for a whole number that no long can hold.
            schema = seen.contains(Schema.Type.BYTES)
                    ? null
                    : Schema.create(Iterables.getFirst(seen, Schema.Type.STRING));
        }
        return schema == null || count == places ? schema : Types.nullable(schema);
    }

    private @Nullable Schema record(String name) {
        List<Schema.Field> typed = new ArrayList<>();
        for (Map.Entry<String, JsonContent> field : fields.entrySet()) {
            Schema type = field.getValue().schema(name + "_" + typed.size(), count);
            if (type == null
                    || fields.size() > MOST_FIELDS
                    || !AvroNames.of(field.getKey()).equals(field.getKey())) {
                return null;
            }
            typed.add(AvroNames.field(field.getKey(), type, null));
        }
        return Schema.createRecord(name, null, null, false, typed);
    }
}
