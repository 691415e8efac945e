package dev.kmerge.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The release archive, unpacked in a folder outside the checkout. */
final class Installation {
    /** One command of the installed launcher. Closing it sends SIGTERM. */
    record Command(Process process, Path outFile, Path errFile) implements AutoCloseable {
        String out() throws IOException {
            return Files.readString(outFile);
        }

        String err() throws IOException {
            return Files.readString(errFile);
        }

        void awaitSuccess() throws IOException, InterruptedException {
            assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("it ended").isTrue();
            assertThat(process.exitValue()).as(err()).isZero();
        }

        @Override
        public void close() {
            process.destroy();
            process.onExit().join();
        }
    }

    final Path home;
    final Path temporaryFiles;
    private final Path folder;

    Installation(Path folder) throws IOException, InterruptedException {
        String archive = System.getProperty("kmerge.archive");
        assumeTrue(archive != null, "-Dquick makes no archive");
        this.folder = folder;
        home = Files.createDirectory(folder.resolve("kmerge"));
        temporaryFiles = Files.createDirectory(folder.resolve("tmp"));
        try (Command tar = start(new ProcessBuilder("tar", "xzf", archive, "--strip-components=1"))) {
            tar.awaitSuccess();
        }
    }

    Command kmerge(List<String> arguments) throws IOException {
        ProcessBuilder command = new ProcessBuilder(home.resolve("kmerge").toString());
        command.command().addAll(arguments);
        command.environment().put("JAVA_HOME", System.getProperty("java.home"));
        command.environment().put("KMERGE_JAVA_OPTS", "-Djava.io.tmpdir=" + temporaryFiles);
        return start(command);
    }

    private Command start(ProcessBuilder command) throws IOException {
        Path out = Files.createTempFile(folder, "out", null);
        Path err = Files.createTempFile(folder, "err", null);
        return new Command(
                command.directory(home.toFile())
                        .redirectOutput(out.toFile())
                        .redirectError(err.toFile())
                        .start(),
                out,
                err);
    }
}
