package dev.kmerge.join.index;

import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import dev.kmerge.join.store.Pack;
import dev.kmerge.join.store.StoredFormat;
import java.util.List;
import java.util.function.Consumer;

/** Table changes as bytes. */
public final class ChangePack implements Pack<TableChange> {
    private static final List<TableChange.Kind> KINDS = List.of(TableChange.Kind.values());

    private Output out = new Output();

    @Override
    public void add(TableChange change) {
        if (out.size() == 0) {
            StoredFormat.begin(out);
        }
        out.writeByte(change.kind().ordinal()).writeByte(change.join());
        out.writeBytes(change.identity()).writeBytes(change.id()).writeBytes(change.stored());
    }

    @Override
    public int size() {
        return out.size();
    }

    @Override
    public byte[] take() {
        byte[] pack = out.toArray();
        out = new Output();
        return pack;
    }

    public static void unpack(byte[] pack, Consumer<TableChange> each) {
        for (Input in = StoredFormat.open(pack); in.remaining() > 0; ) {
            each.accept(new TableChange(
                    KINDS.get(in.readByte()), in.readByte(), in.readBytes(), in.readBytes(), in.readBytes()));
        }
    }
}
