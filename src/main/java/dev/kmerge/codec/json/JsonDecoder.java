package dev.kmerge.codec.json;

import static java.util.Objects.requireNonNull;

import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Types;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.Schema;

/**
 * Reads plain JSON as Avro binary. Fields may come in any order, unknown ones are ignored, and a missing one takes its
 * default or else null. It keeps buffers, so each thread needs its own.
 */
public final class JsonDecoder {
    private static final int ABSENT = -1;
    private static final Names WRAPPERS = new Names(List.of("payload", "after"));

    private final List<JsonType> types;
    private final JsonType root;
    private final JsonScanner in = new JsonScanner();
    private final ScalarReader scalars;
    private final Output scratch = new Output();
    private final Map<JsonType, byte[][]> fallbacks = new HashMap<>();
    // For each record being read, where each of its fields starts and ends in the output.
    private final IntArrayList spans = new IntArrayList();
    private boolean anyKnown;
    private boolean anyUnknown;
    private boolean anyWrapper;

    /** A decoder of values of any type. */
    public JsonDecoder(Schema schema) {
        this(schema, false);
    }

    JsonDecoder(Schema schema, boolean connect) {
        types = JsonType.allOf(schema);
        root = types.get(0);
        scalars = new ScalarReader(in, connect);
        types.stream()
                .filter(type -> type.kind == JsonType.Kind.RECORD)
                .forEach(type -> fallbacks.put(
                        type,
                        type.schema.getFields().stream().map(Types::fallback).toArray(byte[][]::new)));
    }

    /**
     * Appends to {@code avro} the one value that the UTF-8 from {@code from} up to {@code to} holds.
     *
     * @throws BadRecord where it is not JSON, or does not fit the schema
     */
    public void decode(byte[] json, int from, int to, Output avro) {
        spans.clear();
        anyKnown = false;
        anyUnknown = false;
        anyWrapper = false;
        in.reset(json, from, to);
        read(root, avro, 1);
        in.expectEnd();
    }

    List<JsonType> types() {
        return types;
    }

    /** Whether the last object had fields, but none of the schema's. */
    boolean wasForeign() {
        return anyUnknown && !anyKnown;
    }

    /** Whether the last object had an unknown field with the name that an envelope gives its row. */
    boolean mayBeWrapped() {
        return anyWrapper;
    }

    private void read(JsonType type, Output avro, int depth) {
        int start = in.position();
        if (!(type.kind == JsonType.Kind.UNION ? readUnion(type, avro, depth) : readPlain(type, avro, depth))) {
            throw in.mismatch(start, type.wanted());
        }
    }

    private boolean readPlain(JsonType type, Output avro, int depth) {
        return switch (type.kind) {
            case RECORD, MAP, ARRAY -> {
                if (in.peek() != (type.kind == JsonType.Kind.ARRAY ? '[' : '{')) {
                    yield false;
                } else if (type.kind == JsonType.Kind.RECORD) {
                    readRecord(type, avro, depth);
                } else {
                    readItems(type, avro, depth);
                }
                yield true;
            }
            default -> scalars.read(type, avro);
        };
    }

    private boolean readUnion(JsonType union, Output avro, int depth) {
        int first = in.peek();
        if (first == 'n' && union.nullBranch >= 0) {
            in.expectWord("null");
            avro.writeLong(union.nullBranch);
            return true;
        }
        if (first == '{' && union.choices.length > 1) {
            int branch = branchOfObject(union, depth);
            return branch >= 0 && readPlain(union.parts[branch], avro.writeLong(branch), depth);
        }
        int start = in.position();
        int size = avro.size();
        for (int branch : union.choices) {
            if (readPlain(union.parts[branch], avro.writeLong(branch), depth)) {
                return true;
            }
            in.moveTo(start);
            avro.truncate(size);
        }
        return false;
    }

    /** The branch that would drop the fewest fields. Names alone decide, as trying each in full could take for ever. */
    private int branchOfObject(JsonType union, int depth) {
        int best = -1;
        int fewest = Integer.MAX_VALUE;
        for (int branch : union.choices) {
            JsonType type = union.parts[branch];
            int dropped = type.kind == JsonType.Kind.MAP ? 0 : Integer.MAX_VALUE;
            if (type.kind == JsonType.Kind.RECORD) {
                dropped = countUnknown(type, depth);
            }
            if (dropped < fewest) {
                best = branch;
                fewest = dropped;
            }
        }
        return best;
    }

    /** How many fields of the next object the record lacks; nearly the largest int if the object lacks one it needs. */
    private int countUnknown(JsonType record, int depth) {
        int start = in.position();
        int unknown = 0;
        BitSet given = new BitSet();
        for (boolean more = in.open('{', '}', depth); more; more = in.more('}')) {
            in.readName();
            int field = record.names.find(in);
            if (field < 0) {
                unknown++;
            } else {
                given.set(field);
            }
            in.skip(depth + 1);
        }
        in.moveTo(start);
        byte[][] fallback = requireNonNull(fallbacks.get(record));
        boolean whole = IntStream.range(0, fallback.length).allMatch(i -> given.get(i) || fallback[i] != null);
        return whole ? unknown : Integer.MAX_VALUE - 1;
    }

    private void readRecord(JsonType record, Output avro, int depth) {
        int width = record.parts.length;
        int base = spans.size();
        spans.size(base + 2 * width);
        Arrays.fill(spans.elements(), base, spans.size(), ABSENT);
        int start = avro.size();
        int next = 0;
        boolean ordered = true;
        for (boolean more = in.open('{', '}', depth); more; more = in.more('}')) {
            int field = readField(record, next, depth);
            if (field >= 0) {
                ordered &= field == next;
                next = field + 1;
                spans.set(base + 2 * field, avro.size());
                try {
                    read(record.parts[field], avro, depth + 1);
                } catch (BadRecord e) {
                    throw depth > 1 ? e : new BadRecord("in column '" + nameOf(record, field) + "', " + e.cause());
                }
                spans.set(base + 2 * field + 1, avro.size());
            }
        }
        anyKnown |= next > 0;
        if (!ordered || next < width) {
            arrange(record, base, start, avro);
        }
        spans.size(base);
    }

    /** Reads a name and returns its field; for an unknown one, skips the value too and returns -1. */
    private int readField(JsonType record, int expected, int depth) {
        if (expected < record.labels.length && in.peek() == '"' && in.take(record.labels[expected])) {
            return expected;
        }
        in.readName();
        int field = record.names.find(in);
        if (field < 0) {
            anyUnknown = true;
            anyWrapper |= depth == 1 && WRAPPERS.find(in) >= 0;
            in.skip(depth + 1);
        }
        return field;
    }

    /** Puts the fields that were written from {@code start} on in the schema's order, and fills in the missing ones. */
    private void arrange(JsonType record, int base, int start, Output avro) {
        byte[] written = cut(avro, start);
        for (int field = 0; field < record.parts.length; field++) {
            int from = spans.getInt(base + 2 * field);
            if (from != ABSENT) {
                avro.writeFixed(written, from - start, spans.getInt(base + 2 * field + 1) - start);
                continue;
            }
            byte[] fallback = requireNonNull(fallbacks.get(record))[field];
            if (fallback == null) {
                throw new BadRecord("it lacks the field '" + nameOf(record, field) + "', which has no default");
            }
            avro.writeFixed(fallback);
        }
    }

    private void readItems(JsonType type, Output avro, int depth) {
        boolean map = type.kind == JsonType.Kind.MAP;
        char closing = map ? '}' : ']';
        int start = avro.size();
        int count = 0;
        for (boolean more = in.open(map ? '{' : '[', closing, depth); more; more = in.more(closing)) {
            if (map) {
                in.readName();
                scalars.copyString(avro);
            }
            read(type.parts[0], avro, depth + 1);
            count++;
        }
        if (count > 0) {
            byte[] items = cut(avro, start);
            avro.writeLong(count).writeFixed(items, 0, scratch.size());
        }
        avro.writeLong(0);
    }

    /** Moves what follows {@code start} to the scratch buffer. */
    private byte[] cut(Output avro, int start) {
        scratch.clear().writeFixed(avro.bytes(), start, avro.size());
        avro.truncate(start);
        return scratch.bytes();
    }

    private static String nameOf(JsonType record, int field) {
        return record.schema.getFields().get(field).name();
    }
}
