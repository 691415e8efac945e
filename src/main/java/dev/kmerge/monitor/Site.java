package dev.kmerge.monitor;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.kmerge.problem.Failure;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An HTTP server with a fixed set of paths, which pages of other sites can neither read nor call. */
final class Site implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Site.class);

    /** Answers the requests for one path. */
    interface Page {
        Reply answer(HttpExchange request) throws IOException;
    }

    private record Route(List<String> methods, Page page) {}

    private final InetSocketAddress address;
    private final HttpServer server;
    private final Map<String, Route> routes = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(new ThreadFactoryBuilder()
            .setDaemon(true)
            .setNameFormat("kmerge-http-%d")
            .build());

    Site(InetSocketAddress address) {
        this.address = address;
        try {
            server = HttpServer.create(address, 0);
        } catch (IOException e) {
            throw new Failure(
                    "Cannot listen on " + HostAndPort.fromParts(address.getHostString(), address.getPort()) + " ("
                            + e.getMessage() + "); choose another with --http HOST:PORT, or --http off.",
                    e);
        }
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            try (exchange) {
                answer(exchange).send(exchange);
            }
        });
    }

    void start() {
        server.start();
    }

    void get(String path, Page page) {
        routes.put(path, new Route(List.of("GET", "HEAD"), page));
    }

    void files(Map<String, String> resourcesByPath) {
        resourcesByPath.forEach((path, resource) -> get(path, request -> Assets.read(resource)));
    }

    /** Browsers name the page behind every POST in its Origin header, and no script can change that. */
    void post(String path, Page page) {
        routes.put(
                path,
                new Route(
                        List.of("POST"),
                        request -> ("http://" + hostOf(request))
                                        .equalsIgnoreCase(
                                                request.getRequestHeaders().getFirst("Origin"))
                                ? page.answer(request)
                                : Reply.text(403, "Only this server's own page may call this.")));
    }

    String url() {
        String host = address.getAddress().isAnyLocalAddress() ? "localhost" : address.getHostString();
        return "http://" + HostAndPort.fromParts(host, server.getAddress().getPort()) + "/";
    }

    private Reply answer(HttpExchange request) throws IOException {
        if (address.getAddress().isLoopbackAddress() && !isOwnName(hostOf(request))) {
            return Reply.text(403, "This server listens on loopback and answers only to its own name; open " + url());
        }
        String path = request.getRequestURI().getPath();
        Route route = routes.get(path);
        if (route == null) {
            return Reply.text(404, "There is no such page.");
        }
        if (!route.methods().contains(request.getRequestMethod())) {
            request.getResponseHeaders().set("Allow", String.join(", ", route.methods()));
            return Reply.text(405, "This page takes only " + route.methods().get(0) + ".");
        }
        try {
            return route.page().answer(request);
        } catch (Failure e) {
            return Reply.text(400, requireNonNull(e.getMessage()));
        } catch (RuntimeException e) {
            LOG.warn("Cannot answer {}.", path, e);
            return Reply.text(500, "kmerge could not answer; its log says why.");
        }
    }

    private static String hostOf(HttpExchange request) {
        return requireNonNullElse(request.getRequestHeaders().getFirst("Host"), "localhost");
    }

    /** Another site can point its own name at loopback (DNS rebinding), but its requests then carry that name. */
    private boolean isOwnName(String hostAndPort) {
        String host = hostAndPort.replaceFirst(":\\d+$", "");
        return host.equalsIgnoreCase("localhost")
                || host.equalsIgnoreCase(address.getHostString())
                || InetAddresses.isUriInetAddress(host);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
