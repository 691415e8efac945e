package dev.kmerge.codec;

import static dev.kmerge.spec.Format.AVRO;
import static dev.kmerge.spec.Format.AVRO_CONFLUENT;
import static dev.kmerge.spec.Format.JSON;
import static dev.kmerge.spec.Source.Envelope.CONNECT;
import static dev.kmerge.spec.Source.Envelope.DEBEZIUM;
import static dev.kmerge.spec.Source.Envelope.NONE;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import dev.kmerge.plan.Plan;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormatsTest extends FormatsFixture {
    private static final Schema WIDER = record(
            "Other",
            "{'name':'lat','type':'double','default':0.5},{'name':'id','type':'int'},{'name':'zone','type':'string'}");
    private static final Schema SPARSE =
            record("S", "{'name':'id','type':['null','int']},{'name':'op','type':['null','string']}");
    private static final String UPDATE = "{'before':null,'after':" + COAST + ",'op':'u'}";
    private static final String DELETE = "{'before':" + COAST + ",'after':null,'op':'d'}";

    private static byte[] wrapped(String payload) {
        return json("{'schema':{'type':'struct'},'payload':" + payload + "}");
    }

    @Test
    void withoutASchemaRowsKeepTheirWritersRowSchemaAndBytes() {
        RowDecoder decoder = decoder(AVRO_CONFLUENT, null, NONE);
        byte[] old = framed(STATION, COAST);
        assertThat(text(decoder.decode(null, framed(WIDER, COAST)))).isEqualTo("{'lat':0.5,'id':1,'zone':'low'}");
        assertThat(decoder.decode(null, old).bytes()).isSameAs(old);
        assertThat(formats.rowSchemaOf(Source.plain("t", AVRO_CONFLUENT, null)).schema())
                .isEqualTo(WIDER);
    }

    @Test
    void withASchemaEveryVersionResolvesToIt() {
        RowDecoder decoder = decoder(AVRO_CONFLUENT, WIDER, NONE);
        assertThat(text(decoder.decode(null, framed(STATION, COAST)))).isEqualTo("{'lat':0.5,'id':1,'zone':'low'}");
        assertThat(text(decoder(AVRO_CONFLUENT, STATION, NONE).decode(null, framed(WIDER, COAST))))
                .isEqualTo(COAST);

        Schema promoted = record("P", "{'name':'code','type':['null','long'],'aliases':['id']}");
        assertThat(text(decoder(AVRO_CONFLUENT, promoted, NONE).decode(null, framed(STATION, COAST))))
                .isEqualTo("{'code':1}");

        byte[] alike = framed(
                record("Renamed", "{'name':'id','type':'int','doc':'New.'},{'name':'zone','type':'string'}"), COAST);
        Row row = decoder(AVRO_CONFLUENT, STATION, NONE).decode(null, alike);
        assertThat(row.bytes()).isSameAs(alike);
        assertThat(row.rowSchema()).isSameAs(formats.rowSchemas().of(STATION));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'string' | 'x' | 'int' | does not resolve
            ['null','int'] | null | 'int' | does not resolve
            {'type':'record','name':'N','fields':[]} | {} | {'type':'record','name':'N','fields':[{'name':'x','type':'int'}]} | does not resolve
            {'type':'enum','name':'E','symbols':['A','B']} | 'B' | {'type':'enum','name':'E','symbols':['A']} | does not resolve
            {'type':'long','logicalType':'timestamp-micros'} | 1 | ['null',{'type':'long','logicalType':'timestamp-millis'}] | another unit
            {'type':'bytes','logicalType':'decimal','precision':5,'scale':1} | 1 | {'type':'bytes','logicalType':'decimal','precision':5,'scale':2} | another unit
            """)
    void aValueThatDoesNotResolveIsBadEveryTime(String written, String value, String read, String cause) {
        RowDecoder decoder = decoder(AVRO_CONFLUENT, record("R", "{'name':'a','type':" + read + "}"), NONE);
        for (int i = 0; i < 2; i++) {
            assertBad(
                    decoder,
                    null,
                    framed(record("R", "{'name':'a','type':" + written + "}"), "{'a':" + value + "}"),
                    cause);
        }
    }

    @Test
    void aForeignSchemaGivesNoRowOfDefaults() {
        Schema reader = record("R", "{'name':'a','type':['null','int'],'default':null}");
        assertBad(decoder(AVRO_CONFLUENT, reader, NONE), null, framed(STATION, COAST), "none of the schema file's");
    }

    @Test
    void checkNamesTheEnvelopeThatARegistrySchemaNeeds(@TempDir Path folder) throws IOException {
        registry.register("s-value", STATION);
        registry.register("t-value", event(STATION));
        Path file = Files.writeString(folder.resolve("job.yaml"), """
                name: job
                stream: {topic: s, format: avro-confluent}
                joins: [{merge: {table: {topic: t, format: avro-confluent}, on: id}}]
                output: {topic: out}
                """);
        assertThatThrownBy(() -> Plan.read(file, formats)).hasMessageContaining("'envelope: debezium'");
    }

    @Test
    void rowSchemaOfSaysWhatIsMissing() {
        Source source = Source.plain("t", AVRO_CONFLUENT, null);
        assertThatThrownBy(() -> formats.rowSchemaOf(source)).hasMessageContaining("no subject 't-value'");
        assertThatThrownBy(() -> new Formats(Map.of()).rowSchemaOf(source))
                .hasMessageContaining("--schema-registry-url");
    }

    @Test
    void timesAndDecimalsLeaveAsTheyCameAndTheRegistryHearsNothingOfIt() {
        Schema schema = record("R", """
                {'name':'at','type':['null',{'type':'long','logicalType':'timestamp-micros'}]},
                {'name':'sum','type':{'type':'bytes','logicalType':'decimal','precision':25,'scale':2}}""");
        RowDecoder decoder = decoder(JSON, schema, NONE);
        for (String at : List.of(
                "1709251200000000",
                "'2024-03-01T00:00:00Z'",
                "null",
                "'2024-03-01T02:00:00.10+02:00'",
                "'2024-03-01 00:00'",
                "'1969-12-31T23:59:59.000-0330'",
                "'2024-03-01T00:00:00.000001+01'",
                "-1")) {
            for (String sum : List.of("12345678901234567890123.40", "'0.10'")) {
                String line = "{'at':" + at + ",'sum':" + sum + "}";
                Row row = decoder.decode(null, json(line));
                assertThat(text(row)).isEqualTo(line);
                assertThat(Frame.idOf(encode(AVRO_CONFLUENT, row))).isEqualTo(registry.register("out-value", schema));
            }
        }
    }

    @Test
    void endlessSpellingsMakeNoEndlessRowSchemasAndKeepTheInstant() {
        Schema schema = record("R", "{'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}}");
        RowDecoder decoder = decoder(JSON, schema, NONE);
        Set<RowSchema> rowSchemas = new HashSet<>();
        for (int minutes = 1; minutes < 600; minutes++) {
            Row row = decoder.decode(
                    null, json("{'at':'" + Instant.EPOCH.atOffset(ZoneOffset.ofTotalSeconds(60 * minutes)) + "'}"));
            rowSchemas.add(row.rowSchema());
            assertThat(OffsetDateTime.parse(
                                    CharMatcher.anyOf("'}").trimFrom(text(row).substring(6)))
                            .toEpochSecond())
                    .isZero();
        }
        assertThat(rowSchemas).hasSize(256);
    }

    @Test
    void debeziumInEveryFormat() {
        assertEvents(decoder(JSON, STATION, DEBEZIUM), FormatsFixture::json);
        assertEvents(decoder(JSON, STATION, DEBEZIUM), FormatsTest::wrapped);
        assertEvents(decoder(AVRO_CONFLUENT, null, DEBEZIUM), text -> framed(event(STATION), text));
        assertEvents(decoder(AVRO_CONFLUENT, STATION, DEBEZIUM), text -> framed(event(WIDER), text));
        assertEvents(decoder(AVRO, event(STATION), DEBEZIUM), text -> bare(event(STATION), text));
    }

    private void assertEvents(RowDecoder decoder, Function<String, byte[]> write) {
        for (String op : List.of("'r'", "'c'", "'u'")) {
            assertThat(text(decoder.decode(null, write.apply(UPDATE.replace("'u'", op)))))
                    .isEqualTo(COAST);
        }
        assertThat(decoder.decode(null, write.apply(DELETE))).isNull();
        assertThat(text(decoder.deleted(null, write.apply(DELETE)))).isEqualTo(COAST);
        assertThat(decoder.deleted(null, write.apply(DELETE.replace(COAST, "null"))))
                .isNull();
        assertThat(decoder.decode(null, null)).isNull();
        assertBad(decoder, null, write.apply(DELETE.replace("'d'", "'t'")), "truncates");
        assertBad(decoder, null, write.apply(DELETE.replace("'d'", "'u'")), "no row in 'after'");
    }

    @Test
    void aDeleteMayTellOnlyTheKey() {
        Row before = decoder(JSON, STATION, DEBEZIUM).deleted(null, json(DELETE.replace("'low'", "null")));
        assertThat(text(before)).isEqualTo("{'id':1,'zone':null}");
    }

    @Test
    void connectWrapsRowsAndPutsDecimalsInBase64() {
        String decimal =
                "{'name':'%s','type':['null',{'type':'bytes','logicalType':'decimal','precision':9,'scale':%d}]}";
        RowDecoder decoder =
                decoder(JSON, record("R", decimal.formatted("a", 2) + "," + decimal.formatted("b", 0)), CONNECT);
        assertThat(text(decoder.decode(null, wrapped("{'a':'BNI=','b':7}")))).isEqualTo("{'a':12.34,'b':7}");
        assertThat(text(decoder.decode(null, wrapped("{'a':'1.25'}")))).isEqualTo("{'a':'1.25','b':null}");
        assertBad(decoder, null, wrapped("{'b':'1234'}"), "digits or base64");
        assertThat(decoder.decode(null, wrapped("null"))).isNull();
    }

    @Test
    void theWrongEnvelopeIsNamedEvenWhereEveryColumnMayBeNull() {
        for (Schema schema : List.of(STATION, SPARSE)) {
            assertBad(decoder(JSON, schema, NONE), null, wrapped(COAST), "'envelope: connect'");
            assertBad(decoder(JSON, schema, NONE), null, json(UPDATE), "'envelope: debezium'");
            assertBad(decoder(JSON, schema, NONE), null, wrapped(UPDATE), "'envelope: debezium'");
            assertBad(decoder(JSON, schema, CONNECT), null, wrapped(DELETE), "'envelope: debezium'");
            assertBad(decoder(JSON, schema, CONNECT), null, json(UPDATE), "'envelope: debezium'");
            assertBad(decoder(JSON, schema, CONNECT), null, json(COAST), "leave out 'envelope'");
            assertBad(decoder(JSON, schema, DEBEZIUM), null, wrapped(COAST), "'envelope: connect'");
            assertBad(decoder(JSON, schema, DEBEZIUM), null, json(COAST), "leave out 'envelope'");
            assertBad(
                    decoder(AVRO_CONFLUENT, schema, NONE),
                    null,
                    framed(event(STATION), UPDATE),
                    "'envelope: debezium'");
            assertBad(decoder(AVRO_CONFLUENT, schema, DEBEZIUM), null, framed(STATION, COAST), "leave out 'envelope'");
        }
        assertBad(decoder(JSON, SPARSE, NONE), null, json("{'ID':1}"), "none of the schema's fields");
    }

    @Test
    void theWrongFormatIsNamed() {
        assertBad(decoder(AVRO_CONFLUENT, null, NONE), null, bare(STATION, COAST), "'format: avro'");
        Map<Format, byte[]> values =
                Map.of(AVRO, bare(STATION, COAST), AVRO_CONFLUENT, framed(STATION, COAST), JSON, json(COAST));
        values.forEach((written, value) -> EnumSet.complementOf(EnumSet.of(written))
                .forEach(read -> assertBad(decoder(read, STATION, NONE), null, value, "'format: " + written + "'")));
    }

    @Test
    void damagedValuesAreOnlyEverBadRecords() {
        Map<RowDecoder, byte[]> values = ImmutableMap.of(
                decoder(JSON, STATION, DEBEZIUM), wrapped(UPDATE),
                decoder(JSON, STATION, NONE), json(COAST),
                decoder(AVRO_CONFLUENT, WIDER, DEBEZIUM), framed(event(STATION), UPDATE));
        Random random = new Random(4);
        values.forEach((decoder, whole) -> {
            for (int i = 0; i < 3000; i++) {
                byte[] value = Arrays.copyOf(
                        whole, whole.length - (i % 3 == 0 ? random.nextInt(whole.length - Frame.SIZE) : 0));
                value[Frame.SIZE + random.nextInt(value.length - Frame.SIZE)] = (byte) random.nextInt();
                try {
                    Row row = requireNonNullElse(
                            decoder.decode(null, value),
                            formats.rowSchemas().of(STATION).check(bare(STATION, COAST), 0));
                    assertThat(text(row)).contains("'zone':");
                } catch (BadRecord e) {
                    assertThat(e.cause()).isNotBlank();
                }
            }
        });
    }
}
