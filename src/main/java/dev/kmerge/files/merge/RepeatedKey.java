package dev.kmerge.files.merge;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import dev.kmerge.files.read.DataFile;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A key that stands on several rows of one file.
 *
 * @param key null where the join has only a condition
 * @param lines the lines of the first few of those rows
 */
public record RepeatedKey(@Nullable String key, long rows, List<Long> lines) {
    static final int MOST_LINES = 5;
    private static final int MOST_LISTED = 10;

    static RepeatedKey of(@Nullable String key, List<FileRow> rows) {
        return new RepeatedKey(
                key,
                rows.size(),
                rows.stream().limit(MOST_LINES).map(FileRow::line).toList());
    }

    /** The first few of the keys, each on a line of its own. */
    static String list(Collection<RepeatedKey> keys) {
        return keys.stream().limit(MOST_LISTED).map(key -> "\n  " + key).collect(joining())
                + (keys.size() > MOST_LISTED ? "\n  and " + (keys.size() - MOST_LISTED) + " more" : "");
    }

    @Override
    public String toString() {
        return (key == null ? "" : DataFile.quote(key) + " on ") + "lines "
                + Joiner.on(", ").join(lines) + (rows > lines.size() ? " and " + (rows - lines.size()) + " more" : "");
    }
}
