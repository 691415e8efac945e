package dev.kmerge.codec.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Types;
import java.util.Arrays;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.avro.Schema;

/** Reads record keys that are JSON, with or without Kafka Connect's wrapper. Each thread needs its own. */
public final class JsonKeys {
    private static final String PAYLOAD = "payload";

    private final Members wrapper = new Members("schema", PAYLOAD);
    private final JsonScanner in = new JsonScanner();

    /** Whether the bytes are one JSON object. */
    public boolean isObject(byte[] bytes) {
        try {
            wrapper.scan(bytes, 0, bytes.length);
            return in.reset(bytes, 0, bytes.length).peek() == '{';
        } catch (BadRecord e) {
            return false;
        }
    }

    /** The same bytes for one key, whatever its wrapper, its spacing and the order of its members. */
    public byte[] identity(byte[] key) {
        if (!isObject(key)) {
            return key;
        }
        byte[] bare = unwrap(key);
        if (bare[0] != '{') {
            return bare;
        }
        Output identity = new Output().writeByte('{');
        membersOf(bare).forEach((name, value) -> identity.writeString(name).writeBytes(value));
        return identity.toArray();
    }

    /** Whether the key is an object with a member of this name. */
    public boolean holds(byte[] key, String column) {
        return isObject(key) && unwrap(key)[0] == '{' && membersOf(unwrap(key)).containsKey(column);
    }

    /** Writes the key, or of an object the member of this name, as Avro. A number for a string gives its digits. */
    public BiConsumer<byte[], Output> reader(String column, Schema type) {
        JsonDecoder decoder = new JsonDecoder(type);
        boolean text = Types.withoutNull(type).getType() == Schema.Type.STRING;
        return (key, avro) -> {
            wrapper.scan(key, 0, key.length);
            byte[] value = unwrap(key);
            if (value[0] == '{') {
                value = membersOf(value).get(column);
            }
            if (value == null) {
                throw new BadRecord("it has no field '" + column + "'");
            }
            if (text && (value[0] == '-' || Character.isDigit(value[0]))) {
                value = ('"' + new String(value, US_ASCII) + '"').getBytes(US_ASCII);
            }
            decoder.decode(value, 0, value.length, avro);
        };
    }

    /** The key that was scanned last, without its wrapper or the space around it. */
    private byte[] unwrap(byte[] key) {
        in.reset(key, wrapper.isWrapper() ? wrapper.from(PAYLOAD) : 0, key.length);
        return nextValue(key);
    }

    private SortedMap<String, byte[]> membersOf(byte[] object) {
        SortedMap<String, byte[]> members = new TreeMap<>();
        for (boolean more = in.reset(object, 0, object.length).open('{', '}', 0); more; more = in.more('}')) {
            in.readName();
            members.put(in.string(), nextValue(object));
        }
        return members;
    }

    private byte[] nextValue(byte[] json) {
        in.peek();
        int start = in.position();
        in.skip(-1);
        return Arrays.copyOfRange(json, start, in.position());
    }
}
