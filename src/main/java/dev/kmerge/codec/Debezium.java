package dev.kmerge.codec;

import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** What Debezium's change events mean, in Avro and in JSON alike. */
public final class Debezium {
    public static final String NEEDED = "it is a Debezium change event, which needs 'envelope: debezium'";
    public static final String ABSENT = "it is not a Debezium change event; leave out 'envelope'";
    public static final String NO_ROW = "the change event has no row in 'after'";

    private Debezium() {}

    /** Whether an event with this {@code op} deletes its row; if not, the row is in {@code after}. */
    public static boolean deletes(String op) {
        return switch (op) {
            case "c", "r", "u" -> false;
            case "d" -> true;
            case "t" -> throw new BadRecord("it truncates the table (op t), and kmerge deletes only row by row");
            default -> throw new BadRecord("its op is not one of c, r, u and d, which change a row");
        };
    }

    /** The schema of the rows in these events; null where the schema is not an event's. */
    public static @Nullable Schema rowOf(Schema event) {
        Schema.Field op = event.getField("op");
        return op == null || Types.withoutNull(op.schema()).getType() != Schema.Type.STRING
                ? null
                : recordIn(event, "after");
    }

    static @Nullable Schema recordIn(Schema event, String name) {
        Schema.Field field = event.getField(name);
        Schema type = field == null ? null : Types.withoutNull(field.schema());
        return type != null && type.getType() == Schema.Type.RECORD ? type : null;
    }
}
