package dev.kmerge.codec.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.apache.avro.Schema;

/** The calls that kmerge makes to a registry, answered from memory on loopback with Confluent's status codes. */
public final class StandInRegistry implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Where it is not 0, every call gets this status. */
    public volatile int failWith;
    /** Where it is set, a call without this Authorization header gets 401. */
    public volatile String authorization;
    /** Whether a subject's second schema gets 409. */
    public volatile boolean refuseChanges;

    public final AtomicInteger calls = new AtomicInteger();

    private final HttpServer server;
    private final List<JsonNode> schemas = new ArrayList<>();
    private final ListMultimap<String, Integer> subjects = ArrayListMultimap.create();

    public StandInRegistry() {
        this(null);
    }

    /** With a context, it speaks TLS and wants a client's certificate. */
    public StandInRegistry(SSLContext tls) {
        try {
            InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
            server = tls == null ? HttpServer.create(address, 0) : HttpsServer.create(address, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (server instanceof HttpsServer https) {
            https.setHttpsConfigurator(new HttpsConfigurator(tls) {
                @Override
                public void configure(HttpsParameters parameters) {
                    SSLParameters mutual = tls.getDefaultSSLParameters();
                    mutual.setNeedClientAuth(true);
                    parameters.setSSLParameters(mutual);
                }
            });
        }
        server.createContext("/", this::serve);
        server.start();
    }

    public String url() {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort();
    }

    public int register(String subject, Schema schema) {
        return register(subject, JSON.createObjectNode().put("schema", schema.toString()));
    }

    /** The entry is the body of a registration: a schema, and perhaps its type and references. */
    public synchronized int register(String subject, JsonNode entry) {
        if (!schemas.contains(entry)) {
            schemas.add(entry);
        }
        int id = schemas.indexOf(entry) + 1;
        if (!subjects.containsEntry(subject, id)) {
            subjects.put(subject, id);
        }
        return id;
    }

    public synchronized Set<String> subjects() {
        return Set.copyOf(subjects.keySet());
    }

    private synchronized void serve(HttpExchange call) throws IOException {
        calls.incrementAndGet();
        byte[] body = call.getRequestBody().readAllBytes();
        String given = call.getRequestHeaders().getFirst("Authorization");
        List<String> path = Splitter.on('/')
                .splitToStream(call.getRequestURI().getRawPath().substring(1))
                .map(part -> URLDecoder.decode(part, UTF_8))
                .toList();
        if (failWith != 0) {
            reply(call, failWith, Map.of("error_code", failWith));
        } else if (path.get(0).equals("token")) {
            boolean known = "Basic YXBwOnNlc2FtZQ==".equals(given); // app:sesame
            reply(call, known ? 200 : 401, known ? Map.of("access_token", "issued", "expires_in", 600) : Map.of());
        } else if (authorization != null && !authorization.equals(given)) {
            reply(call, 401, Map.of("error_code", 401, "message", "Not accepted: " + given));
        } else if (path.get(0).equals("schemas")) {
            int id = Integer.parseInt(path.get(2));
            reply(
                    call,
                    id <= schemas.size() ? 200 : 404,
                    id <= schemas.size() ? schemas.get(id - 1) : Map.of("error_code", 40403));
        } else if (path.get(0).equals("subjects")) {
            serveSubject(call, path, JSON.readTree(body));
        } else {
            reply(call, 404, Map.of("error_code", 404));
        }
    }

    private void serveSubject(HttpExchange call, List<String> path, JsonNode entry) throws IOException {
        List<Integer> versions = subjects.get(path.get(1));
        boolean known = versions.contains(schemas.indexOf(entry) + 1);
        if (path.size() == 3 && refuseChanges && !known && !versions.isEmpty()) {
            reply(call, 409, Map.of("error_code", 409, "message", "Schema being registered is\nincompatible"));
        } else if (path.size() == 3 || known) {
            reply(call, 200, Map.of("id", register(path.get(1), entry)));
        } else if (versions.isEmpty() || path.size() == 2) {
            reply(call, 404, Map.of("error_code", versions.isEmpty() ? 40401 : 40403));
        } else {
            int version = path.get(3).equals("latest") ? versions.size() : Integer.parseInt(path.get(3));
            reply(call, 200, schemas.get(versions.get(version - 1) - 1));
        }
    }

    private static void reply(HttpExchange call, int status, Object body) throws IOException {
        try (call) {
            byte[] bytes = JSON.writeValueAsBytes(body);
            call.sendResponseHeaders(status, bytes.length);
            call.getResponseBody().write(bytes);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
