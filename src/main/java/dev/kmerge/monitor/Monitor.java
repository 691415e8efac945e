package dev.kmerge.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.kmerge.problem.Failure;
import dev.kmerge.streams.JobRun;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The HTTP server of one copy. It listens before the job starts, so that a taken port stops nothing half-way. */
public final class Monitor implements AutoCloseable {
    private final HttpServer server;
    private volatile @Nullable JobRun run;

    public Monitor(InetSocketAddress address) {
        try {
            server = HttpServer.create(address, 0);
        } catch (IOException e) {
            throw new Failure(
                    "Cannot listen on " + address.getHostString() + ":" + address.getPort() + " (" + e.getMessage()
                            + "); choose another with --http HOST:PORT, or --http off.",
                    e);
        }
        health("/health/live", () -> run == null || run.isLive());
        health("/health/ready", () -> run != null && run.isReady());
        server.start();
    }

    public void show(JobRun started) {
        run = started;
    }

    public String url() {
        return "http://" + server.getAddress().getHostString() + ":"
                + server.getAddress().getPort() + "/";
    }

    private void health(String path, BooleanSupplier isUp) {
        server.createContext(path, exchange -> {
            try (exchange) {
                boolean up = isUp.getAsBoolean();
                byte[] body = (up ? "up\n" : "down\n").getBytes(UTF_8);
                exchange.sendResponseHeaders(up ? 200 : 503, body.length);
                exchange.getResponseBody().write(body);
            }
        });
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
