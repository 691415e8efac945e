package dev.kmerge.codec;

import dev.kmerge.spec.Format;
import dev.kmerge.spec.Source;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * How a stretch of a topic was written.
 *
 * @param schema null where the registry supplied it
 * @param ends by partition, the first offset past the stretch; null where it goes on
 */
public record WriterSchema(
        Format format, @Nullable Schema schema, @Nullable Map<Integer, Long> ends) {
    boolean covers(int partition, long offset) {
        return ends == null || offset < ends.getOrDefault(partition, 0L);
    }

    boolean isThatOf(Source source) {
        return format == source.format() && Objects.equals(Objects.toString(schema), Objects.toString(source.schema()));
    }
}
