package dev.kmerge.trials;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A JVM on the tests' class path, with all that it prints in a file. */
record Jvm(Process process, Path log) {
    static Jvm start(Path log, List<String> flags, Class<?> main, List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(tool("java")));
        command.addAll(flags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(arguments);
        return new Jvm(
                new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .redirectOutput(log.toFile())
                        .start(),
                log);
    }

    private static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    String said() throws IOException {
        return Files.readString(log);
    }

    void awaitSaying(String words) throws Exception {
        Rig.await("'" + words + "' in " + log, () -> {
            boolean wasAlive = process.isAlive();
            boolean hasSaid = said().contains(words);
            assertThat(wasAlive || hasSaid).as("%s has ended: %s", log, said()).isTrue();
            return hasSaid;
        });
    }

    void kill() {
        // In a long trial the id of a process that has ended is used again, and onExit() would wait for its new owner.
        if (process.isAlive()) {
            process.destroyForcibly().onExit().join();
        }
    }

    /** Sends SIGTERM, and returns the exit code. */
    int terminate() throws InterruptedException {
        process.destroy();
        return process.waitFor();
    }

    void signal(String name) throws Exception {
        run("sh", "-c", "kill -" + name + " " + process.pid());
    }

    /** The heap in use after a full collection, and the resident memory. */
    String memory() throws Exception {
        String pid = Long.toString(process.pid());
        run(tool("jcmd"), pid, "GC.run");
        long heap = Pattern.compile("total \\d+K, used (\\d+)K")
                .matcher(run(tool("jcmd"), pid, "GC.heap_info"))
                .results()
                .mapToLong(space -> Long.parseLong(space.group(1)))
                .sum();
        long resident = Long.parseLong(run("ps", "-o", "rss=", "-p", pid).strip());
        return "heap after GC %d MB, resident %d MB".formatted(heap >> 10, resident >> 10);
    }

    Duration cpu() {
        return process.info().totalCpuDuration().orElseThrow();
    }

    private static String run(String... command) throws Exception {
        Process tool = new ProcessBuilder(command).redirectErrorStream(true).start();
        String said = new String(tool.getInputStream().readAllBytes(), UTF_8);
        assertThat(tool.waitFor()).as(said).isZero();
        return said;
    }
}
