package dev.kmerge.codec.json;

import java.util.Arrays;
import java.util.List;

/** Finds where a few members of a JSON object lie, without reading them. */
final class Members {
    private final List<String> wanted;
    private final Names names;
    private final JsonScanner in = new JsonScanner();
    private final int[] starts;
    private final int[] ends;
    private byte[] json = {};
    private int count;

    Members(String... wanted) {
        this.wanted = List.of(wanted);
        names = new Names(this.wanted);
        starts = new int[wanted.length];
        ends = new int[wanted.length];
    }

    /** Looks through one JSON value. One that is not an object has no members. */
    void scan(byte[] bytes, int from, int to) {
        json = bytes;
        count = 0;
        Arrays.fill(starts, -1);
        if (in.reset(bytes, from, to).peek() != '{') {
            in.skip(0);
        } else {
            // An envelope does not count towards the depth of its row.
            for (boolean more = in.open('{', '}', 0); more; more = in.more('}')) {
                in.readName();
                int member = names.find(in);
                in.peek();
                int start = in.position();
                in.skip(0);
                count++;
                if (member >= 0) {
                    starts[member] = start;
                    ends[member] = in.position();
                }
            }
        }
        in.expectEnd();
    }

    /** Whether the object is Kafka Connect's wrapper, given that both of its members are wanted. */
    boolean isWrapper() {
        return count == 2 && has("schema") && has("payload");
    }

    boolean has(String name) {
        return from(name) >= 0;
    }

    boolean isNull(String name) {
        return !has(name) || json[from(name)] == 'n';
    }

    /** Empty where the member is no string. */
    String string(String name) {
        if (!has(name) || json[from(name)] != '"') {
            return "";
        }
        in.reset(json, from(name), to(name)).readString();
        return in.string();
    }

    int from(String name) {
        return starts[wanted.indexOf(name)];
    }

    int to(String name) {
        return ends[wanted.indexOf(name)];
    }
}
