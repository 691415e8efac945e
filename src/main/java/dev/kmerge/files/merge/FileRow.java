package dev.kmerge.files.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One row of a file, as typed. A row that is kept is packed into one array, which takes a fraction of the memory. */
final class FileRow {
    private final long line;
    private final @Nullable String @Nullable [] cells;
    private final byte[] packed;

    FileRow(long line, @Nullable String[] cells) {
        this(line, cells, new byte[0]);
    }

    private FileRow(long line, @Nullable String @Nullable [] cells, byte[] packed) {
        this.line = line;
        this.cells = cells;
        this.packed = packed;
    }

    long line() {
        return line;
    }

    FileRow packed() {
        if (cells == null) {
            return this;
        }
        Output out = new Output(256).writeLong(cells.length);
        for (String cell : cells) {
            out.writeOptional(cell == null ? null : cell.getBytes(UTF_8));
        }
        return new FileRow(line, null, out.toArray());
    }

    /** Equal for rows with the same cells. */
    ByteBuffer content() {
        return ByteBuffer.wrap(packed().packed);
    }

    @Nullable
    String[] cells() {
        if (cells != null) {
            return cells;
        }
        Input in = new Input(packed, 0);
        @Nullable String[] unpacked = new String[in.readInt()];
        for (int i = 0; i < unpacked.length; i++) {
            int length = in.readInt();
            unpacked[i] = length < 0 ? null : new String(packed, in.skip(length), length, UTF_8);
        }
        return unpacked;
    }
}
