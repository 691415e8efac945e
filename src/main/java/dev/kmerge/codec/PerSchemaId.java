package dev.kmerge.codec;

import dev.kmerge.codec.registry.Registry;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.function.Function;
import org.apache.avro.Schema;

/** Something that one thread works out once for each schema id in a topic. */
final class PerSchemaId<T> {
    private final Registry registry;
    private final Function<Schema, T> make;
    private final Int2ObjectOpenHashMap<T> made = new Int2ObjectOpenHashMap<>();

    PerSchemaId(Registry registry, Function<Schema, T> make) {
        this.registry = registry;
        this.make = make;
    }

    /** What goes with the schema that these framed bytes name. */
    T of(byte[] framed) {
        int id = Frame.idOf(framed);
        T value = made.get(id);
        if (value == null) {
            value = make.apply(registry.schema(id));
            made.put(id, value);
        }
        return value;
    }
}
