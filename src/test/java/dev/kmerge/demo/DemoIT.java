package dev.kmerge.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.io.Resources;
import dev.kmerge.broker.EmbeddedBroker;
import dev.kmerge.demo.Installation.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.provider.EnvVarConfigProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The demo as users get it: from the release archive, alone and as the services of docker-compose.yml. */
class DemoIT {
    private static final String RIDGE_MATCHES = "\"ridge\" .* 820  upland +both";

    @TempDir
    static Path folder;

    private static Installation installation;

    @BeforeAll
    static void install() throws IOException, InterruptedException {
        installation = new Installation(folder);
    }

    private static void awaitTheWholeStory(Command teller) throws IOException {
        await().atMost(Duration.ofMinutes(2))
                .until(() -> teller.err().contains("The feed goes on")
                        || !teller.process().isAlive());
        assertThat(teller.out())
                .as(teller.err())
                .containsPattern("\"coast\" .* 5  lowland +both")
                .containsPattern("\"hill\" .* 450  upland +both")
                .containsPattern("\"valley\" .* 120  lowland +both")
                .containsPattern("\"coast \" .* null  null +left_only")
                .contains("no_match for \"coast \"", "no_match for \"ridge\"")
                .containsPattern("\"ridge\" .* left_only(?s:.*)" + RIDGE_MATCHES)
                .containsPattern(RIDGE_MATCHES + ", replayed")
                .doesNotContain("lake");
    }

    @Test
    void theArchiveHoldsTheExamplesAndTheManual() {
        assertThat(List.of(DemoFiles.TOPOLOGY, "schemas/topology.schema.json", "docs/docker.md"))
                .allSatisfy(name -> assertThat(installation.home.resolve(name)).isNotEmptyFile());
    }

    @Test
    void theDemoTellsItsStoryAndLeavesNothingBehind() throws IOException, InterruptedException {
        Command demo = installation.kmerge(List.of("demo", "--http", "off"));
        try (demo) {
            awaitTheWholeStory(demo);
        }
        demo.awaitSuccess();
        assertThat(demo.err()).doesNotContain("WARNING", "Exception");
        assertThat(installation.temporaryFiles).isEmptyDirectory();
    }

    @Test
    void theComposeServicesTellItToo(@TempDir Path data) throws IOException, InterruptedException {
        try (EmbeddedBroker broker = EmbeddedBroker.start(0, data.resolve("kafka"))) {
            Map<String, String> outsideDocker = Map.of(
                    "kafka:19092", broker.address(),
                    "/var/lib/kmerge", data.resolve("state").toString(),
                    "0.0.0.0:8080", EmbeddedBroker.HOST + ":0");
            try (Command topics = start("topics", outsideDocker)) {
                topics.awaitSuccess();
            }
            Command job = start("kmerge", outsideDocker);
            try (job;
                    Command feeder = start("feeder", outsideDocker)) {
                awaitTheWholeStory(feeder);
            }
            job.awaitSuccess();
        }
    }

    private static Command start(String service, Map<String, String> replacements) throws IOException {
        return installation.kmerge(ComposeFileTest.services()
                .get(service)
                .get("command")
                .valueStream()
                .map(word -> replacements.getOrDefault(word.asText(), word.asText()))
                .toList());
    }

    /** A class that only the jar in {@code plugins/} has. */
    public static final class PlugIn extends EnvVarConfigProvider {
        @Override
        public void configure(Map<String, ?> settings) {
            throw new ConfigException("the plug-in was loaded");
        }
    }

    @Test
    void aJarInThePluginsFolderIsLoaded() throws IOException, InterruptedException {
        String entry = PlugIn.class.getName().replace('.', '/') + ".class";
        Path jar = Files.createDirectories(installation.home.resolve("plugins")).resolve("plug-in.jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new JarEntry(entry));
            Resources.copy(Resources.getResource(entry), out);
        }
        try (Command check = installation.kmerge(List.of(
                "check",
                DemoFiles.TOPOLOGY,
                "--command-property=config.providers=own",
                "--command-property=config.providers.own.class=" + PlugIn.class.getName(),
                "--command-property=client.id=${own:name}"))) {
            check.process().waitFor();
            assertThat(check.err()).contains("the plug-in was loaded");
        }
    }
}
