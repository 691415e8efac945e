package dev.kmerge.files.read;

import com.google.common.base.CaseFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Spells the names in a file as Avro allows them. */
public final class AvroNames {
    private static final Pattern FORBIDDEN = Pattern.compile("[^A-Za-z0-9_]");

    private AvroNames() {}

    public static String of(String name) {
        String allowed = FORBIDDEN.matcher(name).replaceAll("_");
        return allowed.isEmpty() || Character.isDigit(allowed.charAt(0)) ? "_" + allowed : allowed;
    }

    /** Distinct names. One that Avro allows as it is stays as it is. */
    public static List<String> of(List<String> names) {
        Set<String> taken = new HashSet<>(names);
        Map<String, Integer> uses = new HashMap<>();
        List<String> spelled = new ArrayList<>();
        for (String name : names) {
            String base = of(name);
            String free = base;
            while (!base.equals(name) && !taken.add(free)) {
                free = base + "_" + (uses.merge(base, 1, Integer::sum) + 1);
            }
            spelled.add(free);
        }
        return spelled;
    }

    /** A record's name in upper camel case, which no built-in type has. */
    public static String ofRecord(String stem) {
        String name = CaseFormat.LOWER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, of(stem));
        return name.isEmpty() ? "Row" : of(name);
    }

    /** A field whose default is null where its type allows that. */
    public static Schema.Field field(String name, Schema type, @Nullable String doc) {
        return new Schema.Field(name, type, doc, type.isUnion() ? Schema.Field.NULL_DEFAULT_VALUE : null);
    }
}
