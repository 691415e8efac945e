package dev.kmerge.plan;

import dev.kmerge.codec.Output;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.codec.Types;
import dev.kmerge.plan.OutputColumns.Named;
import dev.kmerge.spec.Join;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/** Makes one join's output rows from the bytes of one left row schema and one table row schema, without decoding them. */
public final class Splice {
    private final Join join;
    private final Projection leftColumns;
    private final Projection rightColumns;
    private final Projection absentRight;
    private final Projection absentLeft;
    private final RowSchema output;

    Splice(Join join, RowSchema left, RowSchema right, RowSchemas rowSchemas) {
        this.join = join;
        leftColumns = new Projection(left);
        absentRight = new Projection(left);
        rightColumns = new Projection(right);
        absentLeft = new Projection(right);

        List<Schema.Field> lefts = left.schema().getFields();
        List<Schema.Field> rights = right.schema().getFields();
        OutputColumns columns = OutputColumns.of(join, namesOf(left), namesOf(right));
        columns.clash(join.indicator()).ifPresent(sentence -> {
            throw new SchemaMismatch(sentence);
        });
        TypeNames names = new TypeNames();
        String recordName = names.claim("Joined");
        List<Schema.Field> fields = new ArrayList<>();
        for (Named column : columns.left()) {
            Schema.Field field = lefts.get(column.position());
            Schema type = field.schema();
            if (join.how().keepsRight() && column.twin() >= 0) {
                type = CommonType.of(type, rights.get(column.twin()).schema());
                absentLeft.add(column.twin(), type);
            } else if (join.how().keepsRight()) {
                type = Types.nullable(type);
                absentLeft.addNull(type);
            }
            leftColumns.add(column.position(), type);
            fields.add(carry(field, column.name(), type, names));
        }
        for (Named column : columns.right()) {
            Schema.Field field = rights.get(column.position());
            Schema type = field.schema();
            if (join.how().keepsLeft()) {
                type = Types.nullable(type);
                absentRight.addNull(type);
            }
            rightColumns.add(column.position(), type);
            fields.add(carry(field, column.name(), type, names));
        }
        if (join.indicator() != null) {
            List<String> symbols =
                    Arrays.stream(Side.values()).map(Side::toString).toList();
            Schema type = Schema.createEnum(names.claim("MergeSide"), null, null, symbols);
            fields.add(new Schema.Field(validName(join.indicator()), type, "Which sides this row came from."));
        }
        output = rowSchemas.of(Schema.createRecord(recordName, null, null, false, fields));
    }

    static List<String> namesOf(RowSchema rowSchema) {
        return rowSchema.schema().getFields().stream().map(Schema.Field::name).toList();
    }

    private static Schema.Field carry(Schema.Field field, String name, Schema type, TypeNames names) {
        Object fallback = field.defaultVal();
        if (!type.equals(field.schema())) {
            fallback = Types.nullBranch(type) == 0 ? Schema.Field.NULL_DEFAULT_VALUE : null;
        }
        Schema.Field carried = new Schema.Field(validName(name), names.adopt(type), field.doc(), fallback);
        carried.addAllProps(field);
        return carried;
    }

    private static String validName(String name) {
        if (!NameValidator.UTF_VALIDATOR.validate(name).isOK()) {
            throw new SchemaMismatch("an output column cannot be called '" + name
                    + "': Avro takes letters, digits and '_', and no digit first.");
        }
        return name;
    }

    public RowSchema output() {
        return output;
    }

    /** What follows the left columns in each row that this table row matches. It is the same for every left row schema. */
    public byte[] tail(Row right) {
        Output out = new Output(right.bytes().length - right.start() + 32);
        rightColumns.write(right, out);
        return indicate(Side.BOTH, out).toArray();
    }

    public Output both(Row left, byte[] tail, Output out) {
        leftColumns.write(left, out.clear());
        return out.writeFixed(tail);
    }

    public Output leftOnly(Row left, Output out) {
        leftColumns.write(left, out.clear());
        absentRight.write(left, out);
        return indicate(Side.LEFT_ONLY, out);
    }

    public Output rightOnly(Row right, Output out) {
        absentLeft.write(right, out.clear());
        rightColumns.write(right, out);
        return indicate(Side.RIGHT_ONLY, out);
    }

    private Output indicate(Side side, Output out) {
        return join.indicator() == null ? out : out.writeLong(side.ordinal());
    }
}
