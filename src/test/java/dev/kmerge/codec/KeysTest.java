package dev.kmerge.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.kmerge.problem.Misuse;
import dev.kmerge.spec.Format;
import dev.kmerge.spec.Source;
import dev.kmerge.spec.Source.Envelope;
import dev.kmerge.spec.Source.KeyFormat;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeysTest extends FormatsFixture {
    private static final Schema KEY = record("Key", "{'name':'region','type':'string'},{'name':'k','type':'long'}");

    private static Source keyed(KeyFormat format) {
        return source(Format.JSON, STATION, Envelope.NONE, "k", format);
    }

    private void assertColumn(KeyFormat format, byte[] key, String column) {
        Row row = formats.decoder(keyed(format)).decode(key, json(COAST));
        assertThat(text(row)).isEqualTo("{'k':" + column + "," + COAST.substring(1));
        assertThat(row.rowSchema()).isSameAs(formats.rowSchemaOf(keyed(format)));
    }

    @Test
    void everyKindOfKeyBecomesTheFirstColumn() {
        assertColumn(KeyFormat.STRING, json("Tromsø"), "'Tromsø'");
        assertColumn(KeyFormat.INT, Ints.toByteArray(-7), "-7");
        assertColumn(KeyFormat.LONG, Longs.toByteArray(1L << 40), "1099511627776");
        assertColumn(KeyFormat.JSON, json(" 'a' "), "'a'");
        assertColumn(KeyFormat.JSON, json("{'x':1,'k':12345678901234567890}"), "'12345678901234567890'");
        assertColumn(KeyFormat.JSON, json("{'schema':{},'payload':{'k':'a'}}"), "'a'");
        assertColumn(KeyFormat.AVRO_CONFLUENT, framed("t-key", KEY, "{'region':'n','k':7}"), "7");
        assertColumn(KeyFormat.AVRO_CONFLUENT, framed("t-key", Schema.create(Schema.Type.STRING), "'a'"), "'a'");
    }

    @Test
    void theSchemaMayGiveTheTypeOfAJsonKeyButNoOtherKeyReplacesAColumn() {
        Source source = source(Format.JSON, STATION, Envelope.NONE, "id", KeyFormat.JSON);
        assertThat(text(formats.decoder(source).decode(json("{'id':1}"), json("{'zone':'low'}"))))
                .isEqualTo(COAST);
        assertThatThrownBy(() -> formats.rowSchemaOf(source(Format.JSON, STATION, Envelope.NONE, "id", KeyFormat.INT)))
                .isInstanceOf(Misuse.class)
                .hasMessageContaining("'id' already");
    }

    @Test
    void aRowThatHoldsItselfTakesAKeyColumnToo() {
        Schema node = record("Node", "{'name':'next','type':['null','Node']}");
        Row row = formats.decoder(source(Format.JSON, node, Envelope.NONE, "k", KeyFormat.STRING))
                .decode(json("a"), json("{'next':{'next':null}}"));
        assertThat(text(row)).isEqualTo("{'k':'a','next':{'next':null}}");
        assertThat(new Schema.Parser().parse(row.rowSchema().schema().toString()))
                .isEqualTo(row.rowSchema().schema());
    }

    @Test
    void theWrongKeyFormatIsNamed() {
        RowDecoder text = formats.decoder(keyed(KeyFormat.STRING));
        assertBad(text, json("{'k':'a'}"), json(COAST), "'key_format: json'");
        assertBad(text, Ints.toByteArray(7), json(COAST), "'key_format: int'");
        assertBad(text, Longs.toByteArray(7), json(COAST), "'key_format: long'");
        assertBad(text, framed("t-key", KEY, "{'region':'north','k':7}"), json(COAST), "'key_format: avro-confluent'");
        assertBad(formats.decoder(keyed(KeyFormat.INT)), json("coast"), json(COAST), "'key_format: string'");
        assertBad(text, null, json(COAST), "no record key");
    }

    @Test
    void keysFramedWithDifferentIdsAreOneKey() {
        RowDecoder decoder = decoder(Format.AVRO_CONFLUENT, null, Envelope.NONE);
        byte[] first = decoder.identity(framed("t-key", KEY, "{'region':'n','k':7}"));
        Schema renamed = record("Key2", "{'name':'region','type':'string'},{'name':'k','type':'long'}");
        assertThat(decoder.identity(framed("t-key", renamed, "{'region':'n','k':7}")))
                .isEqualTo(first);
        assertThat(decoder.identity(framed("t-key", renamed, "{'region':'n','k':8}")))
                .isNotEqualTo(first);
    }

    @ParameterizedTest
    @ValueSource(longs = {7, (1 << 24) + 7, (2 << 24) + 7, 1_700_000_000_000L})
    void aLongKeyIsNoFrameThoughItStartsWithAZero(long key) {
        registry.register("t-value", STATION);
        assertThat(decoder(Format.AVRO_CONFLUENT, null, Envelope.NONE).identity(Longs.toByteArray(key)))
                .isEqualTo(Longs.toByteArray(key));
    }

    @Test
    void jsonKeysAreOneKeyWhateverTheirWrapper() {
        RowDecoder decoder = decoder(Format.JSON, STATION, Envelope.DEBEZIUM);
        byte[] first = decoder.identity(json("{'a':1,'b':'x'}"));
        assertThat(decoder.identity(json("{'schema':{'v':2},'payload':{ 'b': 'x', 'a': 1 }}")))
                .isEqualTo(first);
        assertThat(decoder.identity(json("{'a':2,'b':'x'}"))).isNotEqualTo(first);
    }
}
