package dev.kmerge.bench.peers;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.avro.Schema;

/** The columns of a left join in pandas' order: all from the left, then those of the table that {@code carried} lists. */
record Layout(Schema schema, List<Schema.Field> left, List<Schema.Field> carried) {
    /** Rows that are not the result of a join. */
    static Layout of(Schema schema) {
        return new Layout(schema, schema.getFields(), List.of());
    }

    Layout joinedWith(Schema table, String leftKey, String rightKey) {
        List<Schema.Field> added = table.getFields().stream()
                .filter(field -> !(leftKey.equals(rightKey) && field.name().equals(rightKey)))
                .toList();
        Set<String> clashes = added.stream()
                .map(Schema.Field::name)
                .filter(name -> schema.getField(name) != null)
                .collect(toSet());
        List<Schema.Field> fields = new ArrayList<>();
        for (Schema.Field field : schema.getFields()) {
            fields.add(new Schema.Field(field.name() + (clashes.contains(field.name()) ? "_x" : ""), field.schema()));
        }
        for (Schema.Field field : added) {
            Schema type = field.schema();
            fields.add(new Schema.Field(
                    field.name() + (clashes.contains(field.name()) ? "_y" : ""),
                    type.isNullable() ? type : Schema.createUnion(Schema.create(Schema.Type.NULL), type)));
        }
        return new Layout(Schema.createRecord("joined", null, null, false, fields), schema.getFields(), added);
    }
}
