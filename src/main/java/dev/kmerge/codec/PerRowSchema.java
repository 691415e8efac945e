package dev.kmerge.codec;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Something that is worked out once for each row schema. Nearly every row has the row schema of the one before it. */
public final class PerRowSchema<T> {
    private record Entry<T>(RowSchema rowSchema, T value) {}

    private final Function<RowSchema, T> make;
    private final Map<RowSchema, Entry<T>> entries = new ConcurrentHashMap<>();
    // Not volatile: an entry is immutable, and any thread's is as good as another's.
    private @Nullable Entry<T> last;

    public PerRowSchema(Function<RowSchema, T> make) {
        this.make = make;
    }

    @SuppressWarnings("ReferenceEquality")
    public T get(RowSchema rowSchema) {
        Entry<T> entry = last;
        if (entry == null || entry.rowSchema() != rowSchema) {
            entry = entries.computeIfAbsent(rowSchema, _ -> new Entry<>(rowSchema, make.apply(rowSchema)));
            last = entry;
        }
        return entry.value();
    }
}
