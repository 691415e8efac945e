package dev.kmerge.files.read;

import com.google.common.base.Throwables;
import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import dev.kmerge.problem.Failure;
import java.io.IOException;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The rows of a CSV file, below its header. */
public record CsvSheet(DataFile file, CsvLayout layout) implements Sheet {
    @Override
    public List<String> columns() {
        return layout.columns();
    }

    @Override
    public void scan(IntPredicate wanted, Visitor visitor) {
        Cells cells = new Cells(wanted);
        file.read(text -> {
            try (CsvReader<Cells> rows = CsvLayout.reader(layout.separator(), layout.spaced())
                    .allowUnclosedQuote(false)
                    .build(cells, text)) {
                for (Cells row : rows) {
                    row.handTo(visitor);
                }
            } catch (CsvParseException e) {
                Throwable cause = Throwables.getRootCause(e);
                if (cause instanceof Failure failure) {
                    throw failure;
                } else if (cause instanceof IOException unreadable) {
                    throw unreadable;
                }
                throw file.failure(
                        cells.line(),
                        String.valueOf(cause.getMessage()).contains("buffer size")
                                ? "a cell is longer than the limit of 16 MiB, or its quote is never closed."
                                : "a quoted cell does not end at a separator; double each quote inside it, or name"
                                        + " the separator with --sep.");
            }
            return cells;
        });
    }

    /** The row being read. It makes strings only of the cells that are wanted. */
    private final class Cells extends AbstractBaseCsvCallbackHandler<Cells> {
        private final boolean[] wanted = new boolean[columns().size()];
        private @Nullable String[] cells = new String[0];
        private int reach;
        private long size;

        Cells(IntPredicate isWanted) {
            for (int column = 0; column < wanted.length; column++) {
                wanted[column] = isWanted.test(column);
            }
        }

        long line() {
            return getStartingLineNumber();
        }

        @Override
        protected void handleBegin(long line) {
            cells = new String[wanted.length];
            reach = 0;
            size = 0;
        }

        @Override
        protected void handleField(int column, char[] text, int offset, int length, boolean quoted) {
            size += length + 1L;
            if (size > LONGEST_ROW) {
                throw file.failure(line(), "the row is longer than the limit of 16 MiB.");
            }
            int end = offset + length;
            int first = offset;
            while (first < end && text[first] <= ' ') {
                first++;
            }
            // In a file of one column, "" is how a missing value differs from a blank row.
            if (first < end || (quoted && layout.width() == 1)) {
                reach = column + 1;
            }
            int from = layout.spaced() && !quoted ? first : offset;
            if (from < end && column < wanted.length && wanted[column]) {
                cells[column] = new String(text, from, end - from);
            }
        }

        @Override
        protected Cells buildRecord() {
            return this;
        }

        void handTo(Visitor visitor) {
            if (reach == 0 || line() <= layout.headerLine()) {
                return;
            }
            int count = getFieldCount();
            if (reach > wanted.length || (count != wanted.length && count != layout.width())) {
                throw file.failure(
                        line(),
                        "the row has %d %s, but the header has %d; mend the row or, if the separator is not %s, name it with --sep."
                                .formatted(
                                        count,
                                        count == 1 ? "cell" : "cells",
                                        wanted.length,
                                        layout.separator() == '\t' ? "a tab" : "'" + layout.separator() + "'"));
            }
            visitor.row(line(), cells);
        }
    }
}
