package dev.kmerge.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kmerge.problem.Failure;
import dev.kmerge.problem.Misuse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
    @Test
    void fillsInVariablesForKafkaAndTheRegistryAlike(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("secrets"), "user=app:sesame\n");
        Map<String, String> properties = Secrets.resolve(Map.of(
                "config.providers", "vault",
                "config.providers.vault.class", "org.apache.kafka.common.config.provider.FileConfigProvider",
                "basic.auth.user.info", "${vault:" + file + ":user}",
                "client.id", "a-${env:PATH}",
                "ssl.key.password", "${not:a variable}"));
        assertThat(properties)
                .isEqualTo(Map.of(
                        "basic.auth.user.info", "app:sesame",
                        "client.id", "a-" + System.getenv("PATH"),
                        "ssl.key.password", "${not:a variable}"));
    }

    @Test
    void aVariableThatIsNotSetIsNamed(@TempDir Path folder) {
        assertThatThrownBy(() -> Secrets.resolve(Map.of("ssl.key.password", "sesame${env:KMERGE_UNSET}")))
                .hasMessage("The property ssl.key.password asks for ${env:KMERGE_UNSET}, which is not set.");
        assertThatThrownBy(() -> Secrets.resolve(Map.of("a", "${file:" + folder.resolve("none") + ":key}")))
                .isInstanceOf(Misuse.class)
                .hasMessageContaining("none");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "M required password=open sesame;",
                "M password=\"sesame\";",
                "M \"sesame\";",
                "sesame",
                "sesame required;"
            })
    void aBrokenLoginIsNotQuoted(String login) throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Cluster cluster = new Cluster(Map.of(
                        "bootstrap.servers",
                        "127.0.0.1:" + silent.getLocalPort(),
                        "security.protocol",
                        "SASL_PLAINTEXT",
                        "sasl.mechanism",
                        "PLAIN",
                        "sasl.jaas.config",
                        login))) {
            assertThatThrownBy(cluster::admin).isInstanceOf(Failure.class).hasMessageNotContaining("sesame");
        }
    }

    @Test
    void hidesSecretsButNotOtherValues() {
        assertThat(Secrets.hide("Bad sesame for app", Map.of("ssl.key.password", "sesame", "client.id", "app")))
                .isEqualTo("Bad [hidden] for app");
    }
}
