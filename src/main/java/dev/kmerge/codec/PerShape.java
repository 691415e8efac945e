package dev.kmerge.codec;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Something that is worked out once for each shape. Nearly every row has the shape of the one before it. */
public final class PerShape<T> {
    private record Entry<T>(Shape shape, T value) {}

    private final Function<Shape, T> make;
    private final Map<Shape, Entry<T>> entries = new ConcurrentHashMap<>();
    // Not volatile: an entry is immutable, and any thread's is as good as another's.
    private @Nullable Entry<T> last;

    public PerShape(Function<Shape, T> make) {
        this.make = make;
    }

    @SuppressWarnings("ReferenceEquality")
    public T get(Shape shape) {
        Entry<T> entry = last;
        if (entry == null || entry.shape() != shape) {
            entry = entries.computeIfAbsent(shape, _ -> new Entry<>(shape, make.apply(shape)));
            last = entry;
        }
        return entry.value();
    }
}
