package dev.kmerge.demo;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

class ComposeFileTest {
    static JsonNode services() throws IOException {
        Object compose = new Yaml().load(Files.readString(Path.of("docker-compose.yml")));
        return new ObjectMapper().valueToTree(compose).get("services");
    }

    @Test
    void portsArePublishedOnLoopbackOnly() throws IOException {
        assertThat(services().findValues("ports").stream().flatMap(JsonNode::valueStream))
                .isNotEmpty()
                .allMatch(port -> port.asText().startsWith("127.0.0.1:"));
    }

    @Test
    void theImageDoesNotRunAsRoot() throws IOException {
        assertThat(Files.readAllLines(Path.of("Dockerfile")))
                .filteredOn(line -> line.startsWith("USER "))
                .singleElement()
                .asString()
                .matches("USER [1-9]\\d*");
    }
}
