package dev.kmerge.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.Stream;

/** What one command line gave, run in process. */
record Outcome(int code, String out, String err) {
    static Outcome of(Object... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int code = Main.execute(
                new PrintWriter(out),
                new PrintWriter(err),
                Stream.of(args).map(String::valueOf).toArray(String[]::new));
        return new Outcome(code, out.toString(), err.toString());
    }

    /** The lines of stdout, of a command that must have succeeded. */
    List<String> lines() {
        assertThat(code).as(err).isZero();
        return out.lines().toList();
    }

    /** The message of a command that must have ended with this code, and printed no data. */
    String failure(int expected) {
        assertThat(code).as(err).isEqualTo(expected);
        assertThat(out).isEmpty();
        return err;
    }
}
