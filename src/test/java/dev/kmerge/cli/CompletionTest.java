package dev.kmerge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CompletionTest {
    @Test
    void theScriptKnowsTheOtherCommandsAndTheirOptions() {
        assertThat(String.join("\n", Outcome.of("generate-completion").lines()))
                .contains("_picocli_kmerge_broker", "--data-dir", "_picocli_kmerge_load", "--bootstrap-server");
    }
}
