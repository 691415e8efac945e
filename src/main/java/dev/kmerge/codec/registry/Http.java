package dev.kmerge.codec.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Throwables;
import dev.kmerge.problem.Failure;
import dev.kmerge.problem.Misuse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** One request with a JSON answer. It follows no redirect, so credentials go only where the user sent them. */
final class Http {
    private static final int LARGEST = 16 << 20;
    private static final int CONNECT_MS = 3000;
    private static final long LONGEST_RETRY_AFTER_SECONDS = 30;
    private static final ObjectMapper JSON = new ObjectMapper();

    /** The body is a missing node where it is not JSON. */
    record Answer(int status, JsonNode body) {}

    private final Tls tls;
    private final Set<HttpURLConnection> open = ConcurrentHashMap.newKeySet();

    Http(Tls tls) {
        this.tls = tls;
    }

    /** A POST where there is a body, else a GET. */
    Answer send(Address server, String path, Map<String, String> headers, @Nullable String body, Duration timeout)
            throws Outage {
        try {
            HttpURLConnection connection =
                    (HttpURLConnection) URI.create(server + path).toURL().openConnection();
            tls.secure(connection);
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout(CONNECT_MS);
            connection.setReadTimeout((int) timeout.toMillis());
            headers.forEach(connection::setRequestProperty);
            open.add(connection);
            try {
                return exchange(connection, body, server);
            } finally {
                open.remove(connection);
            }
        } catch (IOException | IllegalArgumentException e) {
            throw outageOr(e, server);
        }
    }

    private static Answer exchange(HttpURLConnection connection, @Nullable String body, Address server)
            throws IOException, Outage {
        if (body != null) {
            connection.setDoOutput(true);
            try (OutputStream out = connection.getOutputStream()) {
                out.write(body.getBytes(UTF_8));
            }
        }
        int status = connection.getResponseCode();
        byte[] answer;
        try (InputStream in = status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
            answer = in == null ? new byte[0] : in.readNBytes(LARGEST + 1);
        }
        if (answer.length > LARGEST) {
            throw new Failure("An answer from " + server + " is larger than the limit of 16 MiB.");
        }
        if (status >= 500 || status == 408 || status == 429) {
            long seconds = Math.min(connection.getHeaderFieldLong("Retry-After", 0), LONGEST_RETRY_AFTER_SECONDS);
            throw new Outage("HTTP " + status, Duration.ofSeconds(seconds));
        }
        if (answer.length < connection.getContentLengthLong()) {
            throw new Outage("its answer was cut short", Duration.ZERO);
        }
        try {
            return new Answer(status, JSON.readTree(answer));
        } catch (JsonProcessingException e) {
            return new Answer(status, MissingNode.getInstance());
        }
    }

    /** Returns an outage, or throws where waiting would not help. */
    private static Outage outageOr(Exception e, Address server) {
        Throwable root = Throwables.getRootCause(e);
        String cause = root instanceof UnknownHostException ? "unknown host" : String.valueOf(root.getMessage());
        if (root instanceof IllegalArgumentException) {
            throw new Misuse("Cannot call " + server + ": " + cause + ".");
        }
        boolean refusedInTls = e instanceof SSLException && cause.matches("(?s).*(fatal alert|Unsupported or unrec).*");
        if (refusedInTls || root instanceof GeneralSecurityException || cause.contains("HTTPS hostname wrong")) {
            throw new Failure(
                    "TLS with " + server + " failed (" + cause + "); check the schema.registry.ssl properties.", e);
        }
        return new Outage(cause, Duration.ZERO);
    }

    /** Ends the requests that are waiting for an answer. */
    void abandon() {
        open.forEach(HttpURLConnection::disconnect);
    }
}
