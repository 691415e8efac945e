package dev.kmerge.files.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.io.ByteSource;
import com.google.common.io.FileBackedOutputStream;
import com.google.common.io.MoreFiles;
import dev.kmerge.problem.Failure;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** The text of a file, which can be read more than once, also where it is gzipped or comes from a pipe. */
public final class DataFile implements AutoCloseable {
    private static final String STDIN = "stdin";
    private static final int BUFFER = 1 << 16;
    private static final char UNDECODABLE = '\uffff';

    /** One reading of the text. */
    interface Pass<T> {
        T over(Reader text) throws IOException;
    }

    private final String name;
    private final ByteSource bytes;
    private final Dialect dialect;
    private final Closeable copy;

    private DataFile(String name, ByteSource bytes, Dialect dialect, Closeable copy) {
        this.name = name;
        this.bytes = bytes;
        this.dialect = dialect;
        this.copy = copy;
    }

    /** Text that is already in memory. Messages call it {@code name}. */
    public static DataFile ofText(String name, String text) {
        return new DataFile(name, ByteSource.wrap(text.getBytes(UTF_8)), Dialect.DETECTED, () -> {});
    }

    /** The file at {@code path}, or standard input for {@code -}. */
    public static DataFile open(Path path, Dialect dialect) {
        boolean isStdin = path.toString().equals("-");
        String name = isStdin ? STDIN : path.toString();
        if (!isStdin && Files.isRegularFile(path)) {
            return new DataFile(name, MoreFiles.asByteSource(path), dialect, () -> {});
        }
        FileBackedOutputStream copy = new FileBackedOutputStream(1 << 22);
        DataFile file = new DataFile(name, copy.asByteSource(), dialect, copy::reset);
        try (copy;
                InputStream pipe = isStdin ? System.in : Files.newInputStream(path)) {
            pipe.transferTo(copy);
        } catch (IOException e) {
            file.close();
            throw Failure.of(name, e);
        }
        return file;
    }

    public String name() {
        return name;
    }

    /** As a command line names it. */
    public String argument() {
        return name.equals(STDIN) ? "-" : name;
    }

    /** The names of its columns, as a join knows them. */
    public List<String> columns() {
        return Sheet.of(this, true, note -> {}).columns();
    }

    /** The name without its folder and extensions, as a topic could be called. */
    public String stem() {
        String stem = name.replaceFirst("^.*[/\\\\]", "").replaceFirst("(?i)(\\.[a-z]+)?(\\.gz)?$", "");
        return stem.replaceAll("[^A-Za-z0-9._-]", "_");
    }

    public Dialect dialect() {
        return dialect;
    }

    <T> T read(Pass<T> pass) {
        try (InputStream in = unzipped()) {
            return pass.over(
                    dialect.encoding().equals(UTF_8)
                            ? new UnicodeReader(in)
                            : new InputStreamReader(in, dialect.encoding().newDecoder()));
        } catch (IOException e) {
            throw explain(e);
        } catch (UncheckedIOException e) {
            throw explain(requireNonNull(e.getCause()));
        }
    }

    private InputStream unzipped() throws IOException {
        boolean isGzip = Arrays.equals(bytes.slice(0, 2).read(), new byte[] {0x1f, (byte) 0x8b});
        InputStream in = bytes.openStream();
        try {
            return isGzip ? new GZIPInputStream(in, BUFFER) : in;
        } catch (IOException e) {
            in.close();
            throw e;
        }
    }

    private Failure explain(IOException cause) {
        if (cause instanceof CharacterCodingException) {
            return wrongEncoding(firstUndecodableLine());
        }
        return cause instanceof EOFException
                ? new Failure(name + ": the gzip file is cut short.", cause)
                : Failure.of(name, cause);
    }

    Failure wrongEncoding(long line) {
        return failure(
                line,
                "this is not " + dialect.encoding()
                        + " text; name its encoding with --encoding, such as windows-1252 or utf-16le.");
    }

    private long firstUndecodableLine() {
        CharsetDecoder marking = dialect.encoding()
                .newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .replaceWith(String.valueOf(UNDECODABLE));
        try (LineNumberReader text = new LineNumberReader(new InputStreamReader(unzipped(), marking))) {
            int next;
            do {
                next = text.read();
            } while (next >= 0 && next != UNDECODABLE);
            return text.getLineNumber() + 1L;
        } catch (IOException e) {
            throw Failure.of(name, e);
        }
    }

    public Failure failure(long line, String sentence) {
        return new Failure(at(line, sentence));
    }

    public String at(long line, String sentence) {
        return name + ", line " + line + ": " + sentence;
    }

    /** A cell or a name as a message shows it: short, and with nothing that a terminal would obey. */
    public static String quote(String text) {
        return "'" + Ascii.truncate(text, 60, "...").replaceAll("\\p{Cc}", "?") + "'";
    }

    @Override
    public void close() {
        try {
            copy.close();
        } catch (IOException e) {
            throw Failure.of(name, e);
        }
    }
}
