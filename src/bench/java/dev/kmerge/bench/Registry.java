package dev.kmerge.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.kmerge.broker.EmbeddedBroker;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The few calls of Confluent's schema registry that a join makes, answered from memory on loopback. */
final class Registry implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final HttpServer server;
    private final List<String> schemas = new ArrayList<>();
    private final Map<String, Integer> latest = new HashMap<>();

    Registry() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.start();
    }

    String url() {
        return "http://" + EmbeddedBroker.HOST + ":" + server.getAddress().getPort();
    }

    /** Returns the schema's id. */
    synchronized int register(String subject, String schema) {
        if (!schemas.contains(schema)) {
            schemas.add(schema);
        }
        int id = schemas.indexOf(schema) + 1;
        latest.put(subject, id);
        return id;
    }

    private synchronized void answer(HttpExchange exchange) throws IOException {
        List<String> path = Splitter.on('/')
                .omitEmptyStrings()
                .splitToList(exchange.getRequestURI().getPath());
        int id = 0;
        if (path.size() == 3 && path.get(0).equals("schemas")) {
            id = Integer.parseInt(path.get(2));
        } else if (path.size() > 1 && path.get(0).equals("subjects")) {
            id = exchange.getRequestMethod().equals("POST")
                    ? register(
                            path.get(1),
                            JSON.readTree(exchange.getRequestBody())
                                    .path("schema")
                                    .asText())
                    : latest.getOrDefault(path.get(1), 0);
        }
        boolean found = id > 0 && id <= schemas.size();
        byte[] body = JSON.writeValueAsBytes(
                found
                        ? Map.of("id", id, "version", 1, "schema", schemas.get(id - 1))
                        : Map.of("error_code", 40401, "message", "Not found"));
        try (exchange) {
            exchange.sendResponseHeaders(found ? 200 : 404, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
