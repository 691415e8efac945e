package dev.kmerge.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;

/** An answer to a request that is written by hand, since Java's clients set Host and Origin themselves. */
record Answer(int status, String head, String body) {
    static Answer get(Monitor monitor, String path) throws IOException {
        return to(monitor, "GET " + path, "", "Host: localhost");
    }

    static Answer to(Monitor monitor, String methodAndPath, String body, String... headers) throws IOException {
        URI url = URI.create(monitor.url());
        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            String request = methodAndPath + " HTTP/1.1\r\nConnection: close\r\nContent-Length: "
                    + body.getBytes(UTF_8).length + "\r\n" + String.join("\r\n", headers) + "\r\n\r\n" + body;
            socket.getOutputStream().write(request.getBytes(UTF_8));
            String[] parts = new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
            return new Answer(Integer.parseInt(parts[0].substring(9, 12)), parts[0], parts[1]);
        }
    }
}
