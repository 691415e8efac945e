package dev.kmerge.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kmerge.codec.json.JsonDecoder;
import dev.kmerge.codec.registry.StandInRegistry;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.Lines;
import dev.kmerge.spec.Sink;
import dev.kmerge.spec.Source;
import dev.kmerge.spec.Source.Envelope;
import dev.kmerge.spec.Source.KeyFormat;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.junit.jupiter.api.AutoClose;

/** Formats with a registry of their own, and short ways to write schemas and records. JSON here has ' for ". */
abstract class FormatsFixture {
    static final Schema STATION = record("Station", "{'name':'id','type':'int'},{'name':'zone','type':'string'}");
    static final String COAST = "{'id':1,'zone':'low'}";

    @AutoClose
    final StandInRegistry registry = new StandInRegistry();

    @AutoClose
    final Formats formats = new Formats(Map.of("schema.registry.url", registry.url()));

    static Schema record(String name, String fields) {
        String text = "{'type':'record','name':'" + name + "','fields':[" + fields + "]}";
        return new Schema.Parser().parse(text.replace('\'', '"'));
    }

    static Schema event(Schema row) {
        return record(
                "Envelope",
                "{'name':'before','type':['null'," + row + "]},{'name':'after','type':['null','" + row.getFullName()
                        + "']},{'name':'op','type':'string'}");
    }

    static byte[] json(String text) {
        return text.replace('\'', '"').getBytes(UTF_8);
    }

    static byte[] bare(Schema schema, String text) {
        Output avro = new Output();
        new JsonDecoder(schema).decode(json(text), 0, json(text).length, avro);
        return avro.toArray();
    }

    byte[] framed(String subject, Schema schema, String text) {
        return Frame.wrap(
                Frame.header(registry.register(subject, schema)), new Output().writeFixed(bare(schema, text)));
    }

    byte[] framed(Schema schema, String text) {
        return framed("t-value", schema, text);
    }

    static Source source(Format format, Schema schema, Envelope envelope, String keyColumn, KeyFormat keyFormat) {
        return new Source("t", format, schema, envelope, keyColumn, keyFormat, List.of(), Source.EARLIEST, Lines.NONE);
    }

    RowDecoder decoder(Format format, Schema schema, Envelope envelope) {
        return formats.decoder(source(format, schema, envelope, null, KeyFormat.STRING));
    }

    byte[] encode(Format format, Row row) {
        Output avro = new Output().writeFixed(row.bytes(), row.start(), row.bytes().length);
        return formats.encoder(new Sink("out", format)).encode(row.rowSchema(), avro);
    }

    String text(Row row) {
        return new String(encode(Format.JSON, row), UTF_8).replace('"', '\'');
    }

    static void assertBad(RowDecoder decoder, byte[] key, byte[] value, String cause) {
        assertThatThrownBy(() -> decoder.decode(key, value))
                .isInstanceOf(BadRecord.class)
                .hasMessageContaining(cause);
    }
}
