package dev.kmerge.cli;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import dev.kmerge.admin.Cluster;
import dev.kmerge.problem.Misuse;
import dev.kmerge.spec.TextFile;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to reach the cluster. Later wins: the file, then single properties, then the named options. */
final class KafkaOptions {
    private static final String SERVERS = "bootstrap.servers";

    @Option(
            names = "--bootstrap-server",
            paramLabel = "HOST:PORT",
            order = 100,
            defaultValue = "${env:KMERGE_BOOTSTRAP_SERVER}",
            description = "The cluster (default: localhost:9092). Also KMERGE_BOOTSTRAP_SERVER.")
    private @Nullable String servers;

    @Option(
            names = "--command-config",
            paramLabel = "FILE",
            order = 101,
            defaultValue = "${env:KMERGE_COMMAND_CONFIG}",
            description = "A file of Kafka client properties. Also KMERGE_COMMAND_CONFIG.")
    private @Nullable Path file;

    @Option(
            names = "--command-property",
            paramLabel = "K=V",
            order = 102,
            description = "One Kafka client property; repeat it for more. Also KMERGE_COMMAND_PROPERTY, one a line.")
    private List<String> assignments = new ArrayList<>();

    @Option(
            names = "--schema-registry-url",
            paramLabel = "URL",
            order = 103,
            defaultValue = "${env:KMERGE_SCHEMA_REGISTRY_URL}",
            description = "The schema registry, for avro-confluent. Also KMERGE_SCHEMA_REGISTRY_URL.")
    private @Nullable String registry;

    private @Nullable Cluster cluster;

    /** Always the same one, since the file may be a pipe, which can be read only once. */
    Cluster cluster() {
        if (cluster == null) {
            cluster = new Cluster(given());
            OAuthAllowLists.allow(cluster.properties());
        }
        return cluster;
    }

    /** The client properties, with their secrets filled in. */
    Map<String, String> properties() {
        return cluster().properties();
    }

    private Map<String, String> given() {
        Map<String, String> properties = new HashMap<>(Map.of(SERVERS, "localhost:9092"));
        if (file != null) {
            properties.putAll(load(file));
        }
        Stream<String> inherited = Strings.nullToEmpty(System.getenv("KMERGE_COMMAND_PROPERTY"))
                .lines()
                .filter(line -> !line.isBlank());
        for (String assignment : Stream.concat(inherited, assignments.stream()).toList()) {
            int equals = assignment.indexOf('=');
            if (equals < 1) {
                throw new Misuse("--command-property takes K=V, such as security.protocol=SSL.");
            }
            properties.put(assignment.substring(0, equals).strip(), assignment.substring(equals + 1));
        }
        if (!Strings.isNullOrEmpty(servers)) {
            properties.put(SERVERS, servers);
        }
        if (!Strings.isNullOrEmpty(registry)) {
            properties.put("schema.registry.url", registry);
        }
        return properties;
    }

    private static Map<String, String> load(Path file) {
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(TextFile.read(file)));
        } catch (IOException | IllegalArgumentException e) {
            throw new Misuse(file + " is not a properties file: " + e.getMessage());
        }
        return Maps.fromProperties(properties);
    }
}
