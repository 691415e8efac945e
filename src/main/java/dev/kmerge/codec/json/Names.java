package dev.kmerge.codec.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Finds the position of a field or a symbol from the bytes of its name, without making a string of them. */
final class Names {
    private final byte[][] names;
    private final int[] positions;

    Names(List<String> names) {
        this(IntStream.range(0, names.size()).boxed().collect(toMap(names::get, position -> position)));
    }

    Names(Map<String, Integer> byName) {
        names = new byte[Integer.highestOneBit(4 * byName.size() + 1)][];
        positions = new int[names.length];
        Arrays.fill(positions, -1);
        byName.forEach((name, position) -> {
            byte[] bytes = name.getBytes(UTF_8);
            int slot = slotOf(bytes, 0, bytes.length);
            names[slot] = bytes;
            positions[slot] = position;
        });
    }

    /** The position of the string that was read last, or -1. */
    int find(JsonScanner in) {
        return positions[slotOf(in.text, in.textFrom, in.textTo)];
    }

    private int slotOf(byte[] bytes, int from, int to) {
        int hash = 0;
        for (int i = from; i < to; i++) {
            hash = 31 * hash + bytes[i];
        }
        int mask = names.length - 1;
        int slot = HashCommon.mix(hash) & mask;
        while (positions[slot] >= 0 && !Arrays.equals(names[slot], 0, names[slot].length, bytes, from, to)) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }
}
