package dev.kmerge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class MainTest {
    @TempDir
    Path folder;

    @Test
    void outputThatCannotBeWrittenIsAFailure() throws IOException {
        Path file = Files.writeString(folder.resolve("a.csv"), "a\n1\n");
        Writer closed = Writer.nullWriter();
        closed.close();
        StringWriter err = new StringWriter();
        assertThat(Main.execute(new PrintWriter(closed), new PrintWriter(err), "schema", file.toString()))
                .isOne();
        assertThat(err.toString()).contains("the output is closed");
    }

    @Test
    void theCommandConfigIsReadOnceAsItMayBeAPipe() throws IOException {
        Path file = Files.writeString(folder.resolve("client.properties"), "bootstrap.servers=127.0.0.1:1\n");
        KafkaOptions kafka = CommandLine.populateCommand(new KafkaOptions(), "--command-config", file.toString());
        assertThat(kafka.properties()).containsEntry("bootstrap.servers", "127.0.0.1:1");
        Files.writeString(file, "");
        assertThat(kafka.cluster().address()).isEqualTo("127.0.0.1:1");
    }

    @Test
    void printedCommandsReadTheFilesAsTheJoinDid() throws IOException {
        Path file = Files.writeString(folder.resolve("a.csv"), "k;v\n1;-\n");
        assertThat(Outcome.of("merge", file, file, "--on=k", "--sep=;", "--na-values=-", "--print-topology")
                        .out())
                .contains("kmerge schema " + file + " '--sep=;' --na-values=- > a.avsc")
                .contains("kmerge load a " + file + " '--sep=;' --na-values=-\n");
    }

    @Test
    void jsonLinesUnderACommentAreRefusedForThat() throws IOException {
        Path file = Files.writeString(folder.resolve("a.jsonl"), "// exported\n{\"k\": 1}\n");
        assertThat(Outcome.of("schema", file).failure(1)).contains("line 1", "JSON object");
    }
}
