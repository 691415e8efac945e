package dev.kmerge.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.NonCopyingByteArrayOutputStream;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/** Generic records, through Avro's fast reader and buffers that each thread uses again. */
public final class AvroRows implements Rows<GenericRecord> {
    private static final class Buffers {
        final NonCopyingByteArrayOutputStream bytes = new NonCopyingByteArrayOutputStream(1024);
        final BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(bytes, null);
        final BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(new byte[0], null);
    }

    private static final ThreadLocal<Buffers> BUFFERS = ThreadLocal.withInitial(Buffers::new);

    private final Layout layout;
    private final DatumReader<GenericRecord> reader;
    private final DatumWriter<GenericRecord> writer;

    public AvroRows(Schema schema) {
        this(Layout.of(schema));
    }

    private AvroRows(Layout layout) {
        this.layout = layout;
        reader = new GenericDatumReader<>(
                layout.schema(), layout.schema(), new GenericData().setFastReaderEnabled(true));
        writer = new GenericDatumWriter<>(layout.schema());
    }

    public static byte @Nullable [] keyOf(GenericRecord row, String column) {
        Object key = row.get(column);
        if (key instanceof Utf8 text) {
            return Arrays.copyOf(text.getBytes(), text.getByteLength());
        }
        return key == null ? null : key.toString().getBytes(UTF_8);
    }

    @Override
    public GenericRecord decode(byte[] bytes) {
        try {
            return reader.read(null, DecoderFactory.get().binaryDecoder(bytes, BUFFERS.get().decoder));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public byte[] encode(GenericRecord row) {
        Buffers buffers = BUFFERS.get();
        try {
            buffers.bytes.reset();
            writer.write(row, buffers.encoder);
            buffers.encoder.flush();
            return buffers.bytes.toByteArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public byte @Nullable [] key(GenericRecord row, String column) {
        return keyOf(row, column);
    }

    @Override
    public AvroRows joinedWith(Schema table, String leftKey, String rightKey) {
        return new AvroRows(layout.joinedWith(table, leftKey, rightKey));
    }

    @Override
    public GenericRecord join(GenericRecord left, @Nullable GenericRecord right) {
        GenericRecord row = new GenericData.Record(layout.schema());
        int column = 0;
        for (int count = layout.left().size(); column < count; column++) {
            row.put(column, left.get(column));
        }
        if (right != null) {
            for (Schema.Field field : layout.carried()) {
                row.put(column++, right.get(field.pos()));
            }
        }
        return row;
    }
}
