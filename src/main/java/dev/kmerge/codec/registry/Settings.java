package dev.kmerge.codec.registry;

import dev.kmerge.problem.Misuse;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The registry's properties, which Confluent's clients take both with and without a prefix. */
final class Settings {
    private static final String PREFIX = "schema.registry.";

    private final Map<String, String> properties;

    Settings(Map<String, String> properties) {
        this.properties = Map.copyOf(properties);
    }

    /** Empty where it is not set. */
    String get(String name) {
        return properties
                .getOrDefault(PREFIX + name, properties.getOrDefault(name, ""))
                .strip();
    }

    /** For names that mean the broker without the prefix; null where it is not set. */
    @Nullable
    String prefixed(String name) {
        return properties.get(PREFIX + name);
    }

    String required(String name, String by) {
        if (get(name).isEmpty()) {
            throw new Misuse(by + " needs the property " + name + ".");
        }
        return get(name);
    }

    boolean flag(String name, boolean usual) {
        return switch (get(name).toLowerCase(Locale.ROOT)) {
            case "" -> usual;
            case "true" -> true;
            case "false" -> false;
            default -> throw new Misuse("The property " + name + " must be true or false.");
        };
    }
}
