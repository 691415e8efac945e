package dev.kmerge.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import java.io.File;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Kafka's OAuth login opens only the URLs and files that system properties list. That guards a server which takes its
 * clients' settings from others; here the one who gives the settings also starts the process.
 */
final class OAuthAllowLists {
    private static final String LISTS = "org.apache.kafka.sasl.oauthbearer.allowed.";

    private OAuthAllowLists() {}

    /** Allows what these properties name. A list that the user has set stays as it is. */
    static void allow(Map<String, String> properties) {
        allow("urls", valuesOf(properties, "token\\.endpoint\\.url"));
        allow("files", valuesOf(properties, "assertion\\..*file").map(file -> new File(file).getAbsolutePath()));
    }

    private static Stream<String> valuesOf(Map<String, String> properties, String name) {
        return Maps.filterKeys(properties, key -> key.matches("(.*\\.)?sasl\\.oauthbearer\\." + name)).values().stream()
                .map(String::strip);
    }

    private static void allow(String list, Stream<String> values) {
        String allowed = values.collect(joining(","));
        if (!allowed.isEmpty()) {
            System.getProperties().putIfAbsent(LISTS + list, allowed);
        }
    }
}
