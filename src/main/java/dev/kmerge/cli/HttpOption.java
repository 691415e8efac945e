package dev.kmerge.cli;

import static java.util.Objects.requireNonNullElse;

import com.google.common.net.HostAndPort;
import dev.kmerge.monitor.Monitor;
import dev.kmerge.problem.Misuse;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the monitor listens. */
final class HttpOption {
    @Option(
            names = "--http",
            paramLabel = "HOST:PORT|off",
            description = "Where the monitor, metrics and health checks are served (default: 127.0.0.1:8080).")
    private @Nullable String address;

    /** The listening monitor; null where it is off. */
    @Nullable
    Monitor open(boolean isOnByDefault) {
        String chosen = requireNonNullElse(address, isOnByDefault ? "127.0.0.1:8080" : "off");
        if (chosen.equals("off")) {
            return null;
        }
        try {
            HostAndPort parsed = HostAndPort.fromString(chosen);
            return new Monitor(new InetSocketAddress(
                    parsed.getHost().isEmpty() ? "127.0.0.1" : parsed.getHost(), parsed.getPort()));
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new Misuse("--http takes HOST:PORT, such as 127.0.0.1:8080, or off; not '" + chosen + "'.");
        }
    }
}
