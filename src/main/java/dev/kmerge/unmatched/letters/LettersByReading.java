package dev.kmerge.unmatched.letters;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.join.deadletter.DeadLetter;
import dev.kmerge.join.source.SourceRecord;
import dev.kmerge.unmatched.store.ScratchStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Sorts dead letters by where their readings stand in the stream, so that those of one reading come together. */
public final class LettersByReading implements AutoCloseable {
    private final ScratchStore store = new ScratchStore();
    private final RowSchema letterRowSchema;
    private final Output out = new Output();

    public LettersByReading(RowSchemas rowSchemas) {
        letterRowSchema = rowSchemas.of(DeadLetter.SCHEMA);
    }

    public void add(Letter letter) {
        SourceRecord origin = letter.content().origin();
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

    public void forEachReading(Consumer<List<Letter>> each) {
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
        List<SourceRecord.Header> headers = new ArrayList<>();
        for (int left = value.readInt(); left > 0; left--) {
            headers.add(new SourceRecord.Header(value.readString(), value.readOptional()));
        }
        DeadLetter content = DeadLetter.read(letterRowSchema.trust(value.bytes(), value.position()), headers);
        return new Letter((int) place.readSortable(), place.readSortable(), time, content);
    }

    @Override
    public void close() {
        store.close();
    }
}
