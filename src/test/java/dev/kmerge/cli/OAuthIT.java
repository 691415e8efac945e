package dev.kmerge.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.kmerge.broker.EmbeddedBroker;
import dev.kmerge.testing.Topologies;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import org.apache.kafka.common.security.oauthbearer.JwtValidator;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.internals.unsecured.OAuthBearerUnsecuredJws;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

public class OAuthIT {
    private static final String MODULE = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required";

    private static String base64(String json) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(json.getBytes(UTF_8));
    }

    @Test
    @Timeout(120)
    void aBrokersTokenEndpointNeedsNoSystemProperty(@TempDir Path folder) throws IOException {
        long now = Instant.now().getEpochSecond();
        String token = base64("{\"alg\":\"none\"}") + "."
                + base64("{\"sub\":\"job\",\"iat\":" + now + ",\"exp\":" + (now + 3600) + "}") + ".";
        HttpServer issuer =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/token", exchange -> {
                    try (exchange) {
                        exchange.sendResponseHeaders(200, 0);
                        exchange.getResponseBody().write(("{\"access_token\":\"" + token + "\"}").getBytes(UTF_8));
                    }
                });
        issuer.start();
        try (EmbeddedBroker broker = EmbeddedBroker.start(
                0,
                folder.resolve("kafka"),
                Map.of(
                        "listener.security.protocol.map", "CLIENTS:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
                        "sasl.enabled.mechanisms", "OAUTHBEARER",
                        "sasl.mechanism.inter.broker.protocol", "OAUTHBEARER",
                        "listener.name.clients.oauthbearer.sasl.jaas.config",
                                MODULE + " unsecuredLoginStringClaim_sub=\"broker\";"))) {
            Path properties = Topologies.save(folder.resolve("client.properties"), """
                    security.protocol=SASL_PLAINTEXT
                    sasl.mechanism=OAUTHBEARER
                    sasl.jaas.config=%s;
                    sasl.login.callback.handler.class=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler
                    sasl.oauthbearer.token.endpoint.url=http://%s:%d/token
                    sasl.oauthbearer.client.credentials.client.id=job
                    sasl.oauthbearer.client.credentials.client.secret=secret
                    sasl.oauthbearer.jwt.validator.class=%s
                    """.formatted(
                            MODULE, EmbeddedBroker.HOST, issuer.getAddress().getPort(), Unsigned.class.getName()));
            Path rows = Topologies.save(folder.resolve("rows.csv"), "station\ncoast\n");
            assertThat(Outcome.of(
                                    "load",
                                    "rows",
                                    rows,
                                    "--bootstrap-server",
                                    broker.address(),
                                    "--command-config",
                                    properties)
                            .err())
                    .contains("Loaded 1 row");
        } finally {
            issuer.stop(0);
        }
    }

    /** The test's broker takes only tokens without a signature, which Kafka's client would not send. */
    public static final class Unsigned implements JwtValidator {
        @Override
        public OAuthBearerToken validate(String token) {
            return new OAuthBearerUnsecuredJws(token, "sub", "scope");
        }
    }
}
