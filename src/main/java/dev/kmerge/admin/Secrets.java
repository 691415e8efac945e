package dev.kmerge.admin;

import com.google.common.base.Splitter;
import dev.kmerge.problem.Misuse;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigTransformer;
import org.apache.kafka.common.config.provider.DirectoryConfigProvider;
import org.apache.kafka.common.config.provider.EnvVarConfigProvider;
import org.apache.kafka.common.config.provider.FileConfigProvider;

/** Brings secrets into client properties from where they are kept, and keeps them out of messages. */
final class Secrets {
    private static final String PROVIDERS = "config.providers";
    private static final Map<String, Class<?>> BUILT_IN = Map.of(
            "env",
            EnvVarConfigProvider.class,
            "file",
            FileConfigProvider.class,
            "directory",
            DirectoryConfigProvider.class);
    private static final Pattern SECRET_NAME =
            Pattern.compile("(password|secret|token|jaas\\.config|user\\.info|\\.key)$");

    private Secrets() {}

    /**
     * The properties with every {@code ${provider:path:key}} filled in. It is done once for all clients, since the
     * registry's is not Kafka's, and since Kafka would send a variable that it cannot find as the password.
     */
    static Map<String, String> resolve(Map<String, String> given) {
        Map<String, String> properties = new HashMap<>(given);
        Set<String> providers = new TreeSet<>(BUILT_IN.keySet());
        Splitter.on(',')
                .trimResults()
                .omitEmptyStrings()
                .split(given.getOrDefault(PROVIDERS, ""))
                .forEach(providers::add);
        BUILT_IN.forEach((name, type) -> properties.putIfAbsent(PROVIDERS + "." + name + ".class", type.getName()));
        properties.put(PROVIDERS, String.join(",", providers));
        Map<String, String> resolved = new HashMap<>();
        try {
            new AbstractConfig(new ConfigDef(), properties, false)
                    .originalsStrings()
                    .forEach(resolved::put);
        } catch (KafkaException | ClassCastException e) {
            throw new Misuse("A config provider failed: " + hide(String.valueOf(e.getMessage()), given) + ".");
        }
        resolved.keySet().removeIf(name -> name.startsWith(PROVIDERS));
        resolved.forEach((name, value) -> requireFilled(name, given.getOrDefault(name, ""), value, providers));
        return Map.copyOf(resolved);
    }

    private static void requireFilled(String name, String given, String resolved, Set<String> providers) {
        Matcher variable = ConfigTransformer.DEFAULT_PATTERN.matcher(given);
        while (variable.find()) {
            if (providers.contains(variable.group(1)) && resolved.contains(variable.group())) {
                throw new Misuse("The property " + name + " asks for " + variable.group() + ", which is not set.");
            }
        }
    }

    /** The message without any secret among the properties. */
    static String hide(String message, Map<String, String> properties) {
        // Kafka quotes the word at which this property breaks, which is often part of the password.
        if (message.contains("JAAS config") || message.startsWith("No LoginModule found")) {
            return "sasl.jaas.config must be a login module's class, then: required username=\"...\" password=\"...\";"
                    + (message.contains("JAAS config")
                            ? ""
                            : " A class that is not Kafka's own needs its jar in plugins/ or on CLASSPATH.");
        }
        String hidden = message;
        for (Map.Entry<String, String> property : properties.entrySet()) {
            if (SECRET_NAME.matcher(property.getKey()).find()
                    && !property.getValue().isBlank()) {
                // As a whole word only: a short password would else show itself by the gaps that it leaves.
                hidden = hidden.replaceAll("(?<!\\w)" + Pattern.quote(property.getValue()) + "(?!\\w)", "[hidden]");
            }
        }
        return hidden;
    }
}
