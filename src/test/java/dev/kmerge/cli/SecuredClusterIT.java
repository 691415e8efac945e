package dev.kmerge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import dev.kmerge.broker.EmbeddedBroker;
import dev.kmerge.codec.registry.Certificates;
import dev.kmerge.codec.registry.StandInRegistry;
import dev.kmerge.spec.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The join on a broker that wants SASL over TLS, with a registry that wants a client certificate and a password. */
class SecuredClusterIT {
    private static final String LOGIN =
            "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"app\" ";

    @TempDir
    static Path folder;

    @AutoClose
    private static EmbeddedBroker broker;

    @AutoClose
    private static StandInRegistry registry;

    private static FormatsJob job;

    @BeforeAll
    static void start() throws Exception {
        Certificates certificates = Certificates.in(folder);
        Map<String, String> server = certificates.properties("");
        server.put("listener.security.protocol.map", "CLIENTS:SASL_SSL,CONTROLLER:PLAINTEXT");
        server.put("sasl.enabled.mechanisms", "PLAIN");
        server.put("sasl.mechanism.inter.broker.protocol", "PLAIN");
        server.put("listener.name.clients.plain.sasl.jaas.config", LOGIN + "password=\"sesame\" user_app=\"sesame\";");
        broker = EmbeddedBroker.start(0, folder.resolve("kafka"), server);
        registry = new StandInRegistry(certificates.context());
        registry.authorization = "Basic " + Base64.getEncoder().encodeToString("app:sesame".getBytes(UTF_8));

        String secret = "${file:" + Files.writeString(folder.resolve("secrets"), "password=sesame") + ":password}";
        Map<String, String> client = certificates.properties("schema.registry.");
        client.putAll(certificates.properties(""));
        client.put("bootstrap.servers", broker.address());
        client.put("security.protocol", "SASL_SSL");
        client.put("sasl.mechanism", "PLAIN");
        client.put("sasl.jaas.config", LOGIN + "password=\"" + secret + "\";");
        client.put("schema.registry.url", registry.url());
        client.put("basic.auth.user.info", "app:" + secret);
        Path config = Files.writeString(
                folder.resolve("client.properties"),
                Joiner.on('\n').withKeyValueSeparator('=').join(client));

        job = new FormatsJob(folder, "secured", "--command-config", config);
        job.define("format: avro-confluent", "schema: station.avsc", "");
        job.load("stations", Format.AVRO, "id,zone\n1,low\n");
        job.load("readings", Format.AVRO_CONFLUENT, "id,at\n1,0\n2,0\n");
    }

    @Test
    void everyClientGetsTheSettings() throws IOException {
        job.run().lines();
        assertThat(job.dump("out"))
                .containsExactlyInAnyOrder("id,at,zone", "1,1970-01-01T00:00:00Z,low", "2,1970-01-01T00:00:00Z,");
        assertThat(registry.subjects())
                .containsExactlyInAnyOrder(
                        "secured-readings-value", "secured-out-value", "secured-out-unmatched-value");

        job.load("stations", Format.AVRO, "id,zone\n2,high\n");
        assertThat(job.command("unmatched").out()).contains("no_match");
        job.command("replay").lines();
        job.command("reset").lines();
        job.run().lines();
        assertThat(job.dump("out")).hasSize(4).contains("2,1970-01-01T00:00:00Z,high");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sasl.jaas.config=" + LOGIN + "password=\"barley\";", "basic.auth.user.info=app:barley"})
    void refusedCredentialsStopTheRunWithOneSentence(String property) {
        assertThat(job.run("--command-property", property).failure(1))
                .hasLineCount(1)
                .contains("refused")
                .doesNotContain("barley", "sesame");
    }
}
