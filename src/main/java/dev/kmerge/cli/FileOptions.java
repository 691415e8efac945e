package dev.kmerge.cli;

import static java.util.stream.Collectors.toSet;

import dev.kmerge.files.read.DataFile;
import dev.kmerge.files.read.Dialect;
import dev.kmerge.problem.Misuse;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how files are written, for the cases where a file leaves that open. */
final class FileOptions {
    @Option(
            names = "--sep",
            paramLabel = "CHAR",
            order = 90,
            description = "The separator, or `tab`. Default: detected.")
    private @Nullable String separator;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            order = 91,
            description = "Such as windows-1252. Default: UTF-8.")
    private String encoding = "UTF-8";

    @Option(
            names = "--na-values",
            paramLabel = "TEXT",
            split = ",",
            order = 92,
            description = "What stands for a missing value. Default: NA, NULL, NaN and the others that pandas knows.")
    private @Nullable List<String> missing;

    @Option(
            names = "--date-format",
            paramLabel = "FORMAT",
            order = 93,
            description = "Such as %%d/%%m/%%Y. Default: detected.")
    private @Nullable String dateFormat;

    @Option(
            names = "--decimal",
            paramLabel = "CHAR",
            order = 94,
            description = "The decimal mark, a point or a comma. Default: detected.")
    private @Nullable String decimal;

    DataFile open(Path file) {
        if (decimal != null && !decimal.matches("[.,]")) {
            throw new Misuse("--decimal takes a point or a comma.");
        }
        Set<String> spellings = missing == null
                ? null
                : Stream.concat(Stream.of(""), missing.stream().map(String::strip))
                        .collect(toSet());
        return DataFile.open(
                file,
                new Dialect(
                        separator(), charset(), spellings, dateFormat, decimal == null ? null : decimal.equals(",")));
    }

    private @Nullable Character separator() {
        if (separator == null) {
            return null;
        } else if (separator.equals("tab") || separator.equals("\\t")) {
            return '\t';
        } else if (separator.length() != 1 || "\"\r\n#".contains(separator)) {
            throw new Misuse("--sep takes one character, such as ';', or `tab`.");
        }
        return separator.charAt(0);
    }

    private Charset charset() {
        try {
            // Python's names for these two.
            return Charset.forName(
                    encoding.replaceFirst("(?i)^latin-1$", "latin1").replaceFirst("(?i)-sig$", ""));
        } catch (IllegalArgumentException e) {
            throw new Misuse("--encoding takes a name such as windows-1252 or utf-16le, not '" + encoding + "'.");
        }
    }
}
