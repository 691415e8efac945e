package dev.kmerge.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kmerge.testing.Topologies;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroSkipperTest {
    private static RowSchema rowSchema(String columns) {
        return new RowSchemas().of(Topologies.schema(columns));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            a:string                              | feffffff0f           | claims a length
            a:bytes                               | 01                   | claims a length
            a:string                              | 02ff                 | not UTF-8
            a:int                                 | ffffffff7f           | more than 32 bits
            a:long                                | ffffffffffffffffff7f | more than 64 bits
            a:boolean                             | 02                   | neither 0 nor 1
            a:int?                                | 04                   | choice 2
            a:double                              | 0000                 | ends too soon
            a:int                                 | 0000                 | after its last column
            a:{'type':'array','items':'int'}      | feffffffffffffff7f00 | ends too soon
            a:{'type':'array','items':'null'}     | feffffffffffffff7f00 | empty items
            """)
    void badBytesAreRefusedWithTheirCause(String columns, String hex, String cause) {
        assertThatThrownBy(() -> rowSchema(columns).check(HexFormat.of().parseHex(hex), 0))
                .isInstanceOf(BadRecord.class)
                .hasMessageContaining(cause);
    }

    @Test
    void nestingIsAllowedUpToTheLimit() {
        RowSchema list = rowSchema("next:Row?");
        assertThat(list.check(HexFormat.of().parseHex("02".repeat(AvroSkipper.DEEPEST - 1) + "00"), 0)
                        .offsetOf(1))
                .isEqualTo(AvroSkipper.DEEPEST);
        assertThatThrownBy(() -> list.check(HexFormat.of().parseHex("02".repeat(100_000) + "00"), 0))
                .hasMessageContaining("nests deeper");
    }

    @Test
    void everyFieldIsFoundWhereAvroWroteItAndNoCutRowPasses() throws IOException {
        RowSchema rowSchema = rowSchema("a:int b:string? c:long d:string e:boolean f:long? g:string h:int");
        Random random = new Random(2);
        for (int i = 0; i < 3000; i++) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            Encoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
            List<Integer> starts = new ArrayList<>();
            for (Schema.Field field : rowSchema.schema().getFields()) {
                starts.add(bytes.size());
                new GenericDatumWriter<>(field.schema()).write(valueOf(field.schema(), random), encoder);
            }
            Row row = rowSchema.check(bytes.toByteArray(), 0);
            assertThat(IntStream.range(0, starts.size()).map(row::offsetOf)).isEqualTo(starts);
            byte[] cut = Arrays.copyOf(row.bytes(), random.nextInt(bytes.size()));
            assertThatThrownBy(() -> rowSchema.check(cut, 0)).isInstanceOf(BadRecord.class);
        }
    }

    private static @Nullable Object valueOf(Schema type, Random random) {
        return switch (type.getType()) {
            case UNION -> random.nextInt(4) == 0 ? null : valueOf(Types.withoutNull(type), random);
            case INT -> random.nextInt() >> random.nextInt(32);
            case LONG -> random.nextLong() >> random.nextInt(64);
            case BOOLEAN -> random.nextBoolean();
            default -> "x".repeat(random.nextInt(1 << random.nextInt(8))) + (random.nextInt(4) == 0 ? "é" : "");
        };
    }

    @Test
    void aByteThatIsNotUtf8IsFoundAtAnyPlaceInText() {
        RowSchema rowSchema = rowSchema("a:double b:string");
        for (int length = 1; length < 80; length++) {
            for (int place = 1; place <= length; place++) {
                byte[] bytes = new Output()
                        .writeDouble(-1)
                        .writeString("x".repeat(length))
                        .toArray();
                bytes[bytes.length - place] = (byte) 0x80;
                assertThatThrownBy(() -> rowSchema.check(bytes, 0)).hasMessageContaining("not UTF-8");
            }
        }
    }

    @Test
    void whateverPassesAvroCanDecode() throws IOException {
        RowSchema rowSchema = rowSchema("a:boolean b:string? c:{'type':'map','values':['null','int']}");
        Random random = new Random(1);
        int passed = 0;
        for (int i = 0; i < 100_000; i++) {
            byte[] bytes = new byte[random.nextInt(9)];
            IntStream.range(0, bytes.length).forEach(at -> bytes[at] = (byte) random.nextInt(3));
            try {
                rowSchema.check(bytes, 0);
            } catch (BadRecord refused) {
                continue;
            }
            BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(bytes, null);
            new GenericDatumReader<>(rowSchema.schema()).read(null, decoder);
            assertThat(decoder.isEnd()).isTrue();
            passed++;
        }
        assertThat(passed).isGreaterThan(100);
    }
}
