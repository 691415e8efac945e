package dev.kmerge.plan;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kmerge.codec.Output;
import dev.kmerge.codec.Row;
import dev.kmerge.codec.RowSchema;
import dev.kmerge.codec.RowSchemas;
import dev.kmerge.problem.Mistakes;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.Join;
import dev.kmerge.spec.JoinReader;
import dev.kmerge.spec.Source;
import dev.kmerge.testing.Topologies;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Splicing bytes must give what decoding both rows and encoding the result gives, for every Avro type. */
class SplicePropertyTest {
    private static final List<Schema.Type> PRIMITIVES = List.of(
            Schema.Type.BOOLEAN,
            Schema.Type.INT,
            Schema.Type.LONG,
            Schema.Type.FLOAT,
            Schema.Type.DOUBLE,
            Schema.Type.STRING,
            Schema.Type.BYTES,
            Schema.Type.NULL);

    private Random random;
    private int names;

    static IntStream seeds() {
        return IntStream.range(0, 200);
    }

    /** Both sides number their named types from zero, so the output must tell clashing names apart. */
    private Schema side(String prefix) {
        names = 0;
        List<Schema.Field> fields = new ArrayList<>();
        IntStream.range(0, random.nextInt(6))
                .forEach(i -> fields.add(new Schema.Field(prefix + i, type(0, true), "about " + prefix + i)));
        fields.add(random.nextInt(fields.size() + 1), new Schema.Field("k", Schema.create(Schema.Type.LONG)));
        return Schema.createRecord("Row", null, random.nextBoolean() ? "ns" : null, false, fields);
    }

    private Schema type(int depth, boolean mayBeUnion) {
        return switch (random.nextInt(depth > 2 ? 4 : mayBeUnion ? 9 : 7)) {
            case 0, 1 -> Schema.create(PRIMITIVES.get(random.nextInt(PRIMITIVES.size())));
            case 2 ->
                Schema.createEnum(
                        "T" + names++, null, "ns", List.of("a", "b", "c").subList(0, 1 + random.nextInt(3)));
            case 3 ->
                LogicalTypes.decimal(2, 1)
                        .addToSchema(Schema.createFixed("T" + names++, null, "ns", 1 + random.nextInt(9)));
            case 4 -> Schema.createArray(type(depth + 1, true));
            case 5 -> Schema.createMap(type(depth + 1, true));
            case 6 ->
                Schema.createRecord(
                        "T" + names++, null, "ns", false, List.of(new Schema.Field("x", type(depth + 1, true))));
            default -> {
                Map<String, Schema> branches = new LinkedHashMap<>();
                Stream.generate(() -> random.nextInt(3) == 0 ? Schema.create(Schema.Type.NULL) : type(depth + 1, false))
                        .limit(1 + random.nextInt(3))
                        .forEach(branch -> branches.putIfAbsent(branch.getFullName(), branch));
                yield Schema.createUnion(List.copyOf(branches.values()));
            }
        };
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void splicingEqualsDecodingAndEncoding(int seed) throws IOException {
        random = new Random(seed);
        RowSchemas rowSchemas = new RowSchemas();
        RowSchema left = rowSchemas.of(side("l"));
        RowSchema right = rowSchemas.of(side("r"));
        String how = List.of("inner", "left", "right", "outer").get(seed % 4);
        Mistakes mistakes = new Mistakes("");
        Join join = JoinReader.read(
                "merge",
                Map.of("on", "k", "how", how, "indicator", "true"),
                Source.plain("r", Format.AVRO, right.schema()),
                mistakes);
        Splice splice = new JoinPlan(join, left, "l", right, rowSchemas, mistakes).splice(left, right);
        mistakes.throwIfAny();
        Schema output = new Schema.Parser().parse(splice.output().schema().toString());
        GenericRecord ours = (GenericRecord)
                new RandomData(left.schema(), 1, seed).iterator().next();
        GenericRecord theirs = (GenericRecord)
                new RandomData(right.schema(), 1, -seed).iterator().next();
        Row leftRow = left.check(encode(ours), 0);
        Row rightRow = right.check(encode(theirs), 0);

        assertJoins(splice.both(leftRow, splice.tail(rightRow), new Output()), output, ours, theirs, "both");
        if (join.how().keepsLeft()) {
            assertJoins(splice.leftOnly(leftRow, new Output()), output, ours, null, "left_only");
        }
        if (join.how().keepsRight()) {
            assertJoins(splice.rightOnly(rightRow, new Output()), output, null, theirs, "right_only");
        }
        for (Schema.Field field : output.getFields()) {
            Schema.Field source =
                    (field.name().startsWith("r") ? right : left).schema().getField(field.name());
            boolean canBeMissing = field.name().startsWith("r")
                    ? join.how().keepsLeft()
                    : field.name().startsWith("l") && join.how().keepsRight();
            assertThat(field.schema().isNullable())
                    .isEqualTo(
                            canBeMissing || (source != null && source.schema().isNullable()));
            assertThat(source == null || Objects.equals(source.doc(), field.doc()))
                    .isTrue();
        }
    }

    private static void assertJoins(Output spliced, Schema output, GenericRecord left, GenericRecord right, String side)
            throws IOException {
        BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(spliced.toArray(), null);
        GenericRecord row = new GenericDatumReader<GenericRecord>(output).read(null, decoder);
        assertThat(decoder.isEnd()).isTrue();
        for (Schema.Field field : output.getFields()) {
            GenericRecord source =
                    field.name().startsWith("r") || (field.name().equals("k") && left == null) ? right : left;
            Object expected = field.name().equals("_merge") ? side : source == null ? null : source.get(field.name());
            assertThat(plain(row.get(field.pos()))).as(field.name()).isEqualTo(plain(expected));
        }
    }

    /** A value without the names of its types, which may have changed. */
    private static Object plain(Object value) {
        return switch (value) {
            case GenericRecord record -> Collections.singletonList(plain(record.get(0)));
            case Map<?, ?> map ->
                map.entrySet().stream()
                        .collect(toMap(entry -> entry.getKey().toString(), entry -> plain(entry.getValue())));
            case Collection<?> items ->
                items.stream().map(SplicePropertyTest::plain).toList();
            case ByteBuffer bytes -> bytes;
            case null, default -> String.valueOf(value);
        };
    }

    private static byte[] encode(GenericRecord record) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        // The blocking encoder writes arrays and maps with their sizes, the other form that Avro allows.
        Encoder encoder = record.getSchema().getNamespace() == null
                ? EncoderFactory.get().binaryEncoder(out, null)
                : EncoderFactory.get().blockingBinaryEncoder(out, null);
        new GenericDatumWriter<GenericRecord>(record.getSchema()).write(record, encoder);
        encoder.flush();
        return out.toByteArray();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            int              | 7    | long?            | 8000000000 | 7 1      | 8000000000 null
            int              | 7    | double           | 0.5        | 7.0 1    | 0.5 null
            {'type':'enum','name':'E','symbols':['a']} | 'a' | string | 'b' | a 1 | b null
            """)
    void aSharedKeyOfAnOuterJoinHoldsBothSidesValues(
            String leftType, String left, String rightType, String right, String leftOnly, String rightOnly) {
        RowSchemas rowSchemas = new RowSchemas();
        RowSchema ours = rowSchemas.of(Topologies.schema("k:" + leftType + " n:int"));
        RowSchema theirs = rowSchemas.of(Topologies.schema("k:" + rightType));
        Mistakes mistakes = new Mistakes("");
        Join join = JoinReader.read(
                "merge", Map.of("on", "k", "how", "outer"), Source.plain("r", Format.AVRO, theirs.schema()), mistakes);
        Splice splice = new JoinPlan(join, ours, "l", theirs, rowSchemas, mistakes).splice(ours, theirs);
        Output fromLeft = splice.leftOnly(ours.check(Topologies.encode(ours.schema(), left + ", 1"), 0), new Output());
        Output fromRight = splice.rightOnly(theirs.check(Topologies.encode(theirs.schema(), right), 0), new Output());
        assertThat(Topologies.decode(splice.output(), fromLeft.toArray())).isEqualTo(leftOnly);
        assertThat(Topologies.decode(splice.output(), fromRight.toArray())).isEqualTo(rightOnly);
    }
}
