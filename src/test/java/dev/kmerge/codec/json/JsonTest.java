package dev.kmerge.codec.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import dev.kmerge.codec.BadRecord;
import dev.kmerge.codec.Input;
import dev.kmerge.codec.Output;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.util.RandomData;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTest {
    private static final ObjectMapper JACKSON =
            new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    private static final String EVERYTHING = """
            {"type":"record","name":"All","fields":[
              {"name":"s","type":"string"},{"name":"i","type":"int"},{"name":"l","type":["null","long"]},
              {"name":"d","type":"double"},{"name":"f","type":["float","null"]},{"name":"b","type":"boolean"},
              {"name":"raw","type":"bytes"},{"name":"four","type":{"type":"fixed","name":"Four","size":4}},
              {"name":"e","type":{"type":"enum","name":"E","symbols":["A","B","C"]}},
              {"name":"at","type":{"type":"long","logicalType":"timestamp-micros"}},
              {"name":"day","type":{"type":"int","logicalType":"date"}},
              {"name":"u","type":["null","string","long",{"type":"array","items":"int"}]},
              {"name":"list","type":{"type":"array","items":{"type":"record","name":"P","fields":[
                {"name":"x","type":"double"},{"name":"y","type":["null","string"]}]}}}]}""";

    /** A schema from its text, with ' for " and a short form for logical types, such as long:timestamp-millis. */
    private static Schema schema(String text) {
        String full = text.replaceAll("^decimal$", "{'type':'bytes','logicalType':'decimal','precision':30,'scale':2}")
                .replaceAll("^(\\w+):(.*)$", "{'type':'$1','logicalType':'$2'}")
                .replaceAll("^\\w+$", "'$0'");
        return new Schema.Parser().parse(full.replace('\'', '"'));
    }

    private static byte[] decode(JsonDecoder decoder, byte[] json) {
        Output avro = new Output();
        decoder.decode(json, 0, json.length, avro);
        return avro.toArray();
    }

    private static String encode(Schema schema, byte[] avro, JsonEncoder.Times times) {
        Output json = new Output();
        new JsonEncoder(schema, times).encode(new Input(avro, 0), json);
        return new String(json.toArray(), UTF_8);
    }

    private static String through(Schema schema, String json) {
        return encode(schema, decode(new JsonDecoder(schema), json.getBytes(UTF_8)), JsonEncoder.Times.ISO);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            long | 9223372036854775807 | 9223372036854775807
            long | -9223372036854775808 | -9223372036854775808
            int | 5.0 | 5
            int | 1e3 | 1000
            int | 0e999999999 | 0
            double | 5 | 5.0
            double | -0.0 | -0.0
            double | 0.30000000000000004 | 0.30000000000000004
            double | NaN | "NaN"
            float | "-Infinity" | "-Infinity"
            float | 12.1 | 12.1
            decimal | 1234567890123456789012345678.91 | 1234567890123456789012345678.91
            decimal | "-0.5" | -0.50
            decimal | 0.010 | 0.01
            {'type':'fixed','name':'F','size':8,'logicalType':'decimal','precision':9,'scale':3} | -1.5 | -1.500
            bytes:big-decimal | 1.2300 | 1.2300
            {'type':'fixed','name':'F','size':16,'logicalType':'uuid'} | "123e4567-e89b-12d3-a456-426614174000" | "123e4567-e89b-12d3-a456-426614174000"
            string | "a\\u006c\\n\\ud83d\\ude00é\\/" | "al\\n😀é/"
            long:timestamp-millis | "2024-03-01T01:00:00.5+02:00" | "2024-02-29T23:00:00.500Z"
            long:timestamp-millis | -1 | "1969-12-31T23:59:59.999Z"
            long:timestamp-millis | 9223372036854775807 | 9223372036854775807
            long:timestamp-nanos | "1677-09-21T00:12:43.145224192Z" | "1677-09-21T00:12:43.145224192Z"
            long:local-timestamp-micros | "2024-03-01 01:00" | "2024-03-01T01:00:00"
            int:date | 19783 | "2024-03-01"
            int:time-millis | "23:59:59.999" | "23:59:59.999"
            ['double','long'] | 9007199254740993 | 9007199254740993
            ['long','double'] | 1.5 | 1.5
            {'type':'enum','name':'E','symbols':['A','B'],'default':'B'} | "Z" | "B"
            {'type':'map','values':'int'} | { "a" : 1 , "b":2} | {"a":1,"b":2}
            {'type':'record','name':'R','fields':[{'name':'a','type':'int','default':7},{'name':'b','type':['int','null']},{'name':'c','type':'int','aliases':['old']}]} | {"old":1,"x":[{}],"c":2} | {"a":7,"b":null,"c":2}
            [{'type':'record','name':'A','fields':[{'name':'a','type':'int'}]},{'type':'record','name':'B','fields':[{'name':'b','type':'int'}]}] | {"b":1} | {"b":1}
            """)
    void readsEveryTypeExactly(String type, String in, String out) {
        assertThat(through(schema(type), in)).isEqualTo(out);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            int | 2147483648 | 2147483648 is not an int
            long | 9223372036854775808 | is not a long
            long | 1.5 | 1.5 is not a long
            long | 1e999999999 | is not a long
            long | 1e-999999999 | is not a long
            long | 1e99999999999 | is not a long
            long | "5" | "5" is not a long
            double | 1e999 | is not a double
            decimal | 0.001 | 2 of them after the point
            decimal | NaN | is not a decimal
            ['null','string'] | {"string":"a"} | an object is not null or a string
            string | null | null is not a string
            string | "\\ud83d and more" | surrogate
            bytes | "!" | is not base64
            int:date | "2023-02-29" | is not a date
            long:timestamp-millis | "2024-03-01T00:00:00.0001Z" | is not a timestamp-millis
            long:local-timestamp-millis | "2024-03-01T00:00:00Z" | is not a local-timestamp-millis
            int | 1 2 | goes on
            {'type':'array','items':'int'} | [1, | ends too soon
            """)
    void refusesWhatWouldChange(String type, String in, String cause) {
        assertThatThrownBy(() -> through(schema(type), in))
                .isInstanceOf(BadRecord.class)
                .hasMessageContaining(cause);
    }

    @Test
    void refusesDeepNestingAndLongNumbers() {
        Schema empty = schema("{'type':'record','name':'R','fields':[]}");
        assertThatThrownBy(() -> through(empty, "{\"x\":" + "[".repeat(100_000)))
                .hasMessageContaining("100 levels");
        assertThatThrownBy(() -> through(schema("double"), "1".repeat(1001))).hasMessageContaining("1000 characters");
    }

    @Test
    void randomRowsComeBackWhateverTheOrderOfTheirFields() throws IOException {
        Schema schema = schema(EVERYTHING);
        JsonDecoder decoder = new JsonDecoder(schema);
        Random random = new Random(1);
        for (Object row : new RandomData(schema, 300, 1L)) {
            ByteArrayOutputStream avro = new ByteArrayOutputStream();
            new GenericDatumWriter<>(schema).write(row, EncoderFactory.get().directBinaryEncoder(avro, null));
            String json = encode(schema, avro.toByteArray(), JsonEncoder.Times.values()[random.nextInt(2)]);
            assertThat(decode(decoder, json.getBytes(UTF_8))).isEqualTo(avro.toByteArray());

            List<Map.Entry<String, JsonNode>> fields =
                    new ArrayList<>(JACKSON.readTree(json).properties());
            Collections.shuffle(fields, random);
            byte[] shuffled = JACKSON.writerWithDefaultPrettyPrinter().writeValueAsBytes(ImmutableMap.copyOf(fields));
            assertThat(decode(decoder, shuffled)).isEqualTo(avro.toByteArray());
        }
    }

    @Test
    void numbersAgreeWithTheJdk() {
        Random random = new Random(2);
        JsonNumber number = new JsonNumber();
        for (int i = 0; i < 50_000; i++) {
            String text = BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(20))
                    .toPlainString();
            assertThat(number.scan(text.getBytes(UTF_8), 0, text.length())).isEqualTo(text.length());
            assertThat(number.toDouble()).isEqualTo(Double.parseDouble(text));
            assertThat(number.toFloat()).isEqualTo(Float.parseFloat(text));

            Output json = new Output();
            JsonText.writeDouble(number.toDouble(), json);
            assertThat(Double.parseDouble(new String(json.toArray(), UTF_8))).isEqualTo(number.toDouble());
            JsonText.writeFloat(number.toFloat(), json.clear());
            assertThat(Float.parseFloat(new String(json.toArray(), UTF_8))).isEqualTo(number.toFloat());
        }
    }

    @Test
    void damagedJsonIsRefusedExactlyWhereJacksonRefusesIt() {
        JsonDecoder decoder = new JsonDecoder(schema("{'type':'record','name':'R','fields':[]}"));
        String whole = "{\"a\": [1, -2.5e+3, 0.1, true, null], \"b\": {\"c\": \"x\\n\\u0041\"}, \"d\": false}";
        String alphabet = "{}[]\",:\\ .-+e01tn\n";
        Random random = new Random(3);
        for (int i = 0; i < 20_000; i++) {
            StringBuilder text = new StringBuilder(whole);
            for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
                int at = 1 + random.nextInt(text.length() - 1);
                int letter = random.nextInt(alphabet.length());
                text.replace(at, at + random.nextInt(2), alphabet.substring(letter, letter + random.nextInt(2)));
            }
            Throwable ours = Assertions.catchThrowable(
                    () -> decode(decoder, text.toString().getBytes(UTF_8)));
            Throwable theirs = Assertions.catchThrowable(() -> JACKSON.readTree(text.toString()));
            assertThat(ours == null ? null : ours.getClass())
                    .as("%s", text)
                    .isEqualTo(theirs == null ? null : BadRecord.class);
        }
    }
}
