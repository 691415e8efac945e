package dev.kmerge.problem;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.unmatched.replay.Replay;
import java.io.IOException;
import java.io.OutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VisibleTest {
    @Test
    void blanksInAKeyShow() {
        assertThat(Stream.of("ridge", "Zürich", "coast ", "", "-", "a\tb", "\u001b[2J", "a\u00a0\"b\"")
                        .map(Visible::key))
                .containsExactly(
                        "ridge",
                        "Zürich",
                        "\"coast \"",
                        "\"\"",
                        "\"-\"",
                        "\"a\\tb\"",
                        "\"\\u001b[2J\"",
                        "\"a\\u00a0\\\"b\\\"\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ridge", "coast ", "", "it's", "$HOME `echo x` !! *", "a\nb\\n'", "[\"a\",1]", "a\u200bb"})
    void aShellReadsAWordBackUnchanged(String word) throws IOException {
        Process shell = new ProcessBuilder("bash").start();
        try (OutputStream script = shell.getOutputStream()) {
            script.write(("printf '<%s>' " + Visible.shellWord(word)).getBytes(UTF_8));
        }
        assertThat(new String(shell.getInputStream().readAllBytes(), UTF_8)).isEqualTo("<" + word + ">");
    }

    @Test
    void theReplayCommandQuotesItsKey() {
        assertThat(Replay.command("my job.yaml", "coast ")).isEqualTo("kmerge replay 'my job.yaml' --key 'coast '");
        assertThat(Replay.command("job.yaml", "-7")).isEqualTo("kmerge replay job.yaml --key=-7");
    }
}
