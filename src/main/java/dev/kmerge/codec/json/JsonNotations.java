package dev.kmerge.codec.json;

import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.RowSchemas;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.avro.Schema;

/**
 * Remembers how times and decimals were written, so that JSON goes out as it came in. Avro binary holds only the value,
 * so the spelling rides on the row's row schema, as a property of the type, and through it reaches the output's row schema.
 */
public final class JsonNotations {
    static final String PROPERTY = "kmerge.spelling";
    static final int NUMBER = 0;
    static final int QUOTED = -1;

    /** Past this many combinations, text takes its usual spelling: every row schema costs memory and a stored schema. */
    private static final int MOST = 256;

    private final RowSchemas rowSchemas;
    private final RowSchema plain;
    private final JsonType[] watched;
    private final Map<IntList, RowSchema> known = new HashMap<>();
    private final IntList current;
    private RowSchema last;

    /** @param types those of a decoder of the plain row schema, which notes each spelling on them */
    JsonNotations(RowSchemas rowSchemas, RowSchema plain, List<JsonType> types) {
        this.rowSchemas = rowSchemas;
        this.plain = plain;
        watched = spelled(types);
        current = IntArrayList.wrap(new int[watched.length]);
        known.put(new IntArrayList(current), plain);
        last = plain;
    }

    private static JsonType[] spelled(List<JsonType> types) {
        Set<JsonType.Kind> kinds = EnumSet.of(JsonType.Kind.TIME, JsonType.Kind.DECIMAL, JsonType.Kind.BIG_DECIMAL);
        return types.stream().filter(type -> kinds.contains(type.kind)).toArray(JsonType[]::new);
    }

    /** The row schema of the row that was decoded last. */
    RowSchema rowSchema() {
        boolean changed = false;
        for (int i = 0; i < watched.length; i++) {
            changed |= current.set(i, watched[i].spelling) != watched[i].spelling;
        }
        if (changed) {
            RowSchema rowSchema = known.get(current);
            last = rowSchema != null ? rowSchema : add();
        }
        return last;
    }

    private RowSchema add() {
        IntList codes = new IntArrayList(current);
        if (known.size() >= MOST) {
            for (int i = 0; i < watched.length; i++) {
                if (watched[i].kind == JsonType.Kind.TIME && codes.getInt(i) != NUMBER) {
                    codes.set(i, IsoTime.usualSpelling(watched[i].scalar()));
                }
            }
        }
        return known.size() < 2 * MOST ? known.computeIfAbsent(codes, this::marked) : known.getOrDefault(codes, plain);
    }

    private RowSchema marked(IntList codes) {
        Schema copy = new Schema.Parser().parse(without(plain.schema()));
        JsonType[] types = spelled(JsonType.allOf(copy));
        for (int i = 0; i < types.length; i++) {
            // A named fixed is one type however often it is used, and a property is set once.
            if (codes.getInt(i) != NUMBER && types[i].schema.getObjectProp(PROPERTY) == null) {
                types[i].schema.addProp(PROPERTY, codes.getInt(i));
            }
        }
        return rowSchemas.of(copy);
    }

    /** The schema's text with no spellings in it, for the world outside. */
    public static String without(Schema schema) {
        return schema.toString().replaceAll(",\"" + Pattern.quote(PROPERTY) + "\":-?\\d+", "");
    }
}
