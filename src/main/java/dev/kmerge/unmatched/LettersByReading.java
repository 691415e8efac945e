package dev.kmerge.unmatched;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.Shape;
import dev.kmerge.codec.Shapes;
import dev.kmerge.join.DeadLetter;
import dev.kmerge.join.Origin;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Sorts dead letters by where their readings stand in the stream, so that those of one reading come together. */
final class LettersByReading implements AutoCloseable {
    private final ScratchStore store = new ScratchStore();
    private final Shape letterShape;
    private final Output out = new Output();

    LettersByReading(Shapes shapes) {
        letterShape = shapes.of(DeadLetter.SCHEMA);
    }

    void add(Letter letter) {
        Origin origin = letter.content().origin();
        // The timestamp tells readings apart where the stream's topic has been made anew.
        Output key = new Output(64).writeString(origin.topic());
        key.writeSortable(origin.partition()).writeSortable(origin.offset()).writeSortable(origin.timestamp());
        key.writeSortable(letter.partition()).writeSortable(letter.offset());
        Output value =
                new Output().writeLong(letter.time()).writeLong(origin.headers().size());
        origin.headers().forEach(header -> value.writeString(header.name()).writeOptional(header.value()));
        value.writeFixed(letter.content().write(out).bytes(), 0, out.size());
        store.put(key.toArray(), value.toArray());
    }

    void forEachReading(Consumer<List<Letter>> each) {
        List<Letter> letters = new ArrayList<>();
        Output reading = new Output();
        store.scan(new byte[0], null, false, (key, value) -> {
            int split = key.length - 2 * Long.BYTES;
            if (!letters.isEmpty() && !Arrays.equals(key, 0, split, reading.bytes(), 0, reading.size())) {
                each.accept(letters);
                letters.clear();
            }
            reading.clear().writeFixed(key, 0, split);
            letters.add(read(new Input(key, split), new Input(value, 0)));
            return true;
        });
        if (!letters.isEmpty()) {
            each.accept(letters);
        }
    }

    private Letter read(Input place, Input value) {
        long time = value.readLong();
        List<Origin.Header> headers = new ArrayList<>();
        for (int left = value.readInt(); left > 0; left--) {
            headers.add(new Origin.Header(value.readString(), value.readOptional()));
        }
        DeadLetter content = DeadLetter.read(letterShape.trust(value.bytes(), value.position()), headers);
        return new Letter((int) place.readSortable(), place.readSortable(), time, content);
    }

    @Override
    public void close() {
        store.close();
    }
}
