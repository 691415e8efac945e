package dev.kmerge.cli;

import java.util.Map;

/** The command's log. It is set here and not in a resource, which would also set that of an application with this jar. */
public final class Logging {
    private static final String PREFIX = "org.slf4j.simpleLogger.";

    private Logging() {}

    /** Kafka's own log stays quiet: what users need to know, kmerge says itself. It must come before the first logger. */
    public static void configure() {
        Map.of(
                        "defaultLogLevel", "off",
                        "log.dev.kmerge", "warn",
                        "showDateTime", "true",
                        "dateTimeFormat", "HH:mm:ss.SSS",
                        "showThreadName", "false",
                        "showShortLogName", "true",
                        // An index's records are read with the time 0, and would seem out of order after a restored
                        // row.
                        "log.org.apache.kafka.streams.kstream.internals.KTableSource", "error")
                .forEach((name, value) -> System.getProperties().putIfAbsent(PREFIX + name, value));
    }

    static void showKafkasOwn() {
        System.setProperty(PREFIX + "defaultLogLevel", "info");
    }
}
