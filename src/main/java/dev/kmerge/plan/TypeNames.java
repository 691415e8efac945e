package dev.kmerge.plan;

import dev.kmerge.codec.json.JsonNotations;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Schema;

/** Brings types from several schemas into one, where Avro allows each name only one meaning. */
final class TypeNames {
    private final Set<String> taken = new HashSet<>();
    private final Map<String, Schema> adoptedByDefinition = new HashMap<>();

    /** A name that no other type in the schema has: {@code wanted}, or that with a number. */
    String claim(String wanted) {
        String name = wanted;
        for (int n = 2; !taken.add(name); n++) {
            name = wanted + "_" + n;
        }
        return name;
    }

    /** The same type, under other names only where its own already mean something else. */
    Schema adopt(Schema type) {
        return switch (type.getType()) {
            case UNION ->
                Schema.createUnion(type.getTypes().stream().map(this::adopt).toList());
            case ARRAY -> withProperties(type, Schema.createArray(adopt(type.getElementType())));
            case MAP -> withProperties(type, Schema.createMap(adopt(type.getValueType())));
            case RECORD, ENUM, FIXED -> adoptNamed(type);
            default -> type;
        };
    }

    private Schema adoptNamed(Schema type) {
        String definition = JsonNotations.without(type);
        Schema known = adoptedByDefinition.get(definition);
        if (known != null) {
            return known;
        }
        String name = claim(type.getFullName());
        Schema adopted = switch (type.getType()) {
            case ENUM -> Schema.createEnum(name, type.getDoc(), null, type.getEnumSymbols(), type.getEnumDefault());
            case FIXED -> Schema.createFixed(name, type.getDoc(), null, type.getFixedSize());
            default -> Schema.createRecord(name, type.getDoc(), null, false);
        };
        type.getAliases().forEach(adopted::addAlias);
        adoptedByDefinition.put(definition, withProperties(type, adopted));
        if (type.getType() == Schema.Type.RECORD) {
            adopted.setFields(type.getFields().stream()
                    .map(field -> new Schema.Field(field, adopt(field.schema())))
                    .toList());
        }
        return adopted;
    }

    private static Schema withProperties(Schema from, Schema to) {
        to.addAllProps(from);
        return to;
    }
}
