package dev.kmerge.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.InetAddresses;
import dev.kmerge.problem.Failure;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MonitorTest {
    private final Monitor monitor = onLoopback();

    static Monitor onLoopback() {
        return new Monitor(new InetSocketAddress(InetAddresses.forString("127.0.0.1"), 0));
    }

    @AfterEach
    void close() {
        monitor.close();
    }

    @Test
    void aCopyThatIsStartingIsLiveButNotReady() throws IOException {
        assertThat(Answer.get(monitor, "/health/live").status()).isEqualTo(200);
        for (String path : List.of("/health/ready", "/metrics", "/status", "/unmatched")) {
            assertThat(Answer.get(monitor, path).status()).as(path).isEqualTo(503);
        }
    }

    @Test
    void everyFileOfThePageIsServedUnderTheCsp() throws IOException {
        for (String path : Assets.MONITOR.keySet()) {
            Answer answer = Answer.get(monitor, path);
            assertThat(answer.status()).as(path).isEqualTo(200);
            assertThat(answer.head()).contains("default-src 'none'", "nosniff").doesNotContain("unsafe");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/try", "/try/join", "/Monitor.class", "/../monitor/monitor.html", "/health/live/more"})
    void nothingElseIsServed(String path) throws IOException {
        assertThat(Answer.get(monitor, path).status()).isEqualTo(404);
    }

    @ParameterizedTest
    @CsvSource({"HEAD, 200", "POST, 405", "PUT, 405", "DELETE, 405", "OPTIONS, 405"})
    void itIsReadOnly(String method, int status) throws IOException {
        assertThat(Answer.to(monitor, method + " /", "", "Host: localhost").status())
                .isEqualTo(status);
    }

    @ParameterizedTest
    @CsvSource({
        "localhost:8080, 200",
        "LOCALHOST, 200",
        "127.0.0.1:1, 200",
        "[::1]:8080, 200",
        "[::1], 200",
        "other.example:8080, 403",
        "localhost.other.example, 403",
        "127.0.0.1.other.example, 403"
    })
    void onLoopbackItAnswersOnlyToItsOwnName(String host, int status) throws IOException {
        assertThat(Answer.to(monitor, "GET /", "", "Host: " + host).status()).isEqualTo(status);
    }

    @Test
    void aTakenPortIsNamed() {
        int port = URI.create(monitor.url()).getPort();
        assertThatThrownBy(() -> new Monitor(new InetSocketAddress(InetAddresses.forString("127.0.0.1"), port)))
                .isInstanceOf(Failure.class)
                .hasMessageContainingAll("127.0.0.1:" + port, "--http");
    }
}
