package dev.kmerge.codec;

import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** Questions about Avro types that may be null. */
public final class Types {
    private static final Schema NULL = Schema.create(Schema.Type.NULL);

    private Types() {}

    /** The branches of a union, or the type alone. */
    public static List<Schema> branches(Schema type) {
        return type.isUnion() ? type.getTypes() : List.of(type);
    }

    /** Which of the {@link #branches} is null, or -1. */
    public static int nullBranch(Schema type) {
        return branches(type).stream().map(Schema::getType).toList().indexOf(Schema.Type.NULL);
    }

    /** The type that a union of one type and null holds; any other type as it is. */
    public static Schema withoutNull(Schema type) {
        List<Schema> others = branches(type).stream()
                .filter(branch -> branch.getType() != Schema.Type.NULL)
                .toList();
        return others.size() == 1 ? others.get(0) : type;
    }

    /** The type itself where it can be null, else a union of null and its branches. */
    public static Schema nullable(Schema type) {
        return nullBranch(type) >= 0
                ? type
                : Schema.createUnion(
                        Stream.concat(Stream.of(NULL), branches(type).stream()).toList());
    }

    /** The name of the type's logical type; empty where it has none that Avro accepts. */
    public static String logicalName(Schema type) {
        LogicalType logical = LogicalTypes.fromSchemaIgnoreInvalid(type);
        return logical == null ? "" : logical.getName();
    }

    /** The type as a user would call it. */
    public static String describe(Schema type) {
        Schema value = withoutNull(type);
        return logicalName(value).isEmpty() ? value.getType().getName() : logicalName(value);
    }
}
