package dev.kmerge.codec.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.kmerge.codec.BadRecord;
import dev.kmerge.problem.Failure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RegistryTest {
    private static final Schema POINT =
            SchemaBuilder.record("geo.Point").fields().requiredInt("x").endRecord();
    private static final String BASIC = "Basic YXBwOnNlc2FtZQ=="; // app:sesame

    @AutoClose
    private final StandInRegistry server = new StandInRegistry();

    private final int id = server.register("geo/point", POINT);

    private Registry client(String... assignments) {
        Map<String, String> properties = new HashMap<>(Map.of("schema.registry.url", server.url()));
        for (String assignment : assignments) {
            String[] parts = assignment
                    .replace("HOST", server.url().substring("http://".length()))
                    .split("=", 2);
            properties.put(parts[0], parts[1]);
        }
        return new Registry(properties);
    }

    private static JsonNode entry(String text) throws IOException {
        return new ObjectMapper().readTree(text.replace('\'', '"'));
    }

    @Test
    void followsReferences() throws IOException {
        int line = server.register("line-value", entry("""
                {'schema': '{\\'type\\':\\'record\\',\\'name\\':\\'Line\\',\\'fields\\':[{\\'name\\':\\'a\\',\\'type\\':\\'geo.Point\\'}]}',
                 'references': [{'name': 'geo.Point', 'subject': 'geo/point', 'version': 1}]}"""));
        assertThat(client().schema(line).getField("a").schema()).isEqualTo(POINT);
        assertThat(client().latest("line-value")).contains(client().schema(line));
        assertThat(client().latest("other-value")).isEmpty();
    }

    @Test
    void anUnknownIdIsABadRecordThatIsNotAskedForEachTimeNorForEver() {
        Registry registry = client();
        for (int i = 0; i < 200; i++) {
            assertThatThrownBy(() -> registry.schema(2))
                    .isInstanceOf(BadRecord.class)
                    .hasMessageContaining("id 2");
        }
        assertThat(server.calls.get()).isLessThan(50);
        server.register("late", Schema.create(Schema.Type.INT));
        await().ignoreException(BadRecord.class).until(() -> registry.schema(2) != null);
    }

    @Test
    void aSchemaThatIsNotAvroIsABadRecord() throws IOException {
        int proto = server.register("p", entry("{'schemaType': 'PROTOBUF', 'schema': 'message P {}'}"));
        assertThatThrownBy(() -> client().schema(proto))
                .isInstanceOf(BadRecord.class)
                .hasMessageContaining("PROTOBUF");
    }

    @Test
    void aWrongPathStopsTheRunInsteadOfCondemningEveryRecord() {
        assertThatThrownBy(() -> client("schema.registry.url=http://HOST/wrong").schema(id))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("does not answer as a registry would (HTTP 404)");
    }

    @Test
    void registersOrOnlyLooksUp() {
        Registry reader = client("auto.register.schemas=false");
        assertThatThrownBy(() -> reader.idOf("out", POINT.toString())).hasMessageContaining("register it");
        assertThat(client().idOf("out", POINT.toString())).isEqualTo(id);
        assertThat(reader.idOf("out", POINT.toString())).isEqualTo(id);
        server.refuseChanges = true;
        assertThatThrownBy(() -> client().idOf("out", "\"int\""))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("'out' as incompatible")
                .hasMessageNotContaining("\n");
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 503})
    void waitsOutAnOutage(int status) {
        Registry registry = client();
        registry.waitOutOutages();
        server.failWith = status;
        CompletableFuture<Schema> answer = CompletableFuture.supplyAsync(() -> registry.schema(id));
        await().until(() -> server.calls.get() >= 3);
        server.failWith = 0;
        assertThat(answer.join()).isEqualTo(POINT);
    }

    @Test
    void closingEndsTheWait() {
        Registry registry = client();
        registry.waitOutOutages();
        server.failWith = 503;
        CompletableFuture<Schema> answer = CompletableFuture.supplyAsync(() -> registry.schema(id));
        await().until(() -> server.calls.get() > 0);
        registry.close();
        assertThatThrownBy(answer::join).cause().isInstanceOf(Failure.class).hasMessageContaining("stopped waiting");
    }

    @Test
    void givesUpByItselfUnlessToldToWait() {
        server.failWith = 503;
        assertThatThrownBy(() ->
                        client("schema.registry.url=http://app:sesame@HOST").schema(id))
                .isInstanceOf(Failure.class)
                .hasMessage(
                        "The schema registry at %s does not answer (HTTP 503); check --schema-registry-url.",
                        server.url());
    }

    @Test
    void movesOnToTheNextAddress() {
        try (StandInRegistry down = new StandInRegistry()) {
            down.failWith = 500;
            assertThat(client("schema.registry.url=" + down.url() + ", http://HOST/")
                            .schema(id))
                    .isEqualTo(POINT);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "schema.registry.url=http://app:ses%61me@HOST",
                "basic.auth.credentials.source=USER_INFO|basic.auth.user.info=app:sesame",
                "schema.registry.basic.auth.user.info=app:sesame",
                "basic.auth.credentials.source=SASL_INHERIT|sasl.jaas.config=M required username='app' password=\"sesame\";"
            })
    void sendsBasicCredentials(String properties) {
        server.authorization = BASIC;
        assertThat(client(properties.split("\\|", -1)).schema(id)).isEqualTo(POINT);
    }

    @Test
    void sendsBearerTokens() {
        server.authorization = "Bearer issued";
        assertThat(client("bearer.auth.token=issued\n").schema(id)).isEqualTo(POINT);
        Function<String, Registry> oauth = secret -> client(
                "bearer.auth.credentials.source=OAUTHBEARER",
                "bearer.auth.issuer.endpoint.url=http://HOST/token",
                "bearer.auth.client.id=app",
                "bearer.auth.client.secret=" + secret);
        assertThat(oauth.apply("sesame").schema(id)).isEqualTo(POINT);
        assertThatThrownBy(() -> oauth.apply("barley").schema(id)).hasMessageContaining("gave no token");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "bearer.auth.token=barley",
                "bearer.auth.token=barley\nX: y",
                "schema.registry.url=http://app:barley@HOST",
                "schema.registry.url=http://app:barley%@HOST",
                "schema.registry.url=app:barley@HOST"
            })
    void badCredentialsStopTheRunAndAreNotPrinted(String property) {
        server.authorization = BASIC;
        Registry registry = client(property);
        registry.waitOutOutages();
        assertThatThrownBy(() -> registry.schema(id))
                .isInstanceOf(Failure.class)
                .hasMessageNotContaining("barley");
    }

    @Test
    void speaksMutualTls(@TempDir Path folder) throws Exception {
        Certificates certificates = Certificates.in(folder);
        try (StandInRegistry secure = new StandInRegistry(certificates.context())) {
            secure.register("p", POINT);
            Map<String, String> properties = certificates.properties("schema.registry.");
            properties.put("schema.registry.url", secure.url());
            assertThat(new Registry(properties).schema(1)).isEqualTo(POINT);

            properties.remove("schema.registry.ssl.truststore.location");
            assertThatThrownBy(() -> new Registry(properties).schema(1)).hasMessageStartingWith("TLS with");

            properties.put("schema.registry.ssl.truststore.certificates", certificates.pem());
            assertThat(new Registry(properties).schema(1)).isEqualTo(POINT);

            properties.put("schema.registry.url", secure.url().replace("127.0.0.1", "localhost"));
            assertThatThrownBy(() -> new Registry(properties).schema(1)).hasMessageStartingWith("TLS with");

            properties.put("schema.registry.ssl.keystore.password", "barley");
            assertThatThrownBy(() -> new Registry(properties).schema(1))
                    .hasMessageContaining("password was incorrect")
                    .hasMessageNotContaining("barley");
        }
    }
}
