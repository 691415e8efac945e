package dev.kmerge.files.transfer;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import dev.kmerge.problem.Failure;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes rows as comma-separated values, with each cell as it is given. */
public final class CsvPrinter {
    public static final String CLOSED = "Stopped early: the output is closed, or its disk is full.";

    private static final int ROWS_BETWEEN_CHECKS = 4096;

    private final PrintWriter out;
    private final CsvWriter csv;
    private long rows;

    public CsvPrinter(PrintWriter out) {
        this.out = out;
        csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(out);
    }

    public void print(List<? extends @Nullable String> cells) {
        csv.writeRecord(cells.toArray(new String[0]));
        if (++rows % ROWS_BETWEEN_CHECKS == 0) {
            flush();
        }
    }

    /** Fails if anything could not be written, which a PrintWriter would keep to itself. */
    public void flush() {
        try {
            csv.flush();
        } catch (IOException e) {
            throw Failure.of("The output", e);
        }
        if (out.checkError()) {
            throw new Failure(CLOSED);
        }
    }
}
