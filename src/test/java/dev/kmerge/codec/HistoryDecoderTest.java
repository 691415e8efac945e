package dev.kmerge.codec;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kmerge.spec.Format;
import dev.kmerge.spec.Source;
import dev.kmerge.testing.Topologies;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryDecoderTest {
    /** The first two fit each other's bytes. */
    private static final List<Schema> SCHEMAS = Stream.of("a:int b:int", "b:int a:int", "c:string? a:long b:int")
            .map(Topologies::schema)
            .toList();

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void eachRecordHasTheValuesThatItWasWrittenWith(int seed) {
        Random random = new Random(seed);
        List<WriterSchema> history = new ArrayList<>();
        List<Schema> byOffset = new ArrayList<>();
        for (int stretch = 0; stretch < 8; stretch++) {
            Schema schema = SCHEMAS.get(random.nextInt(2));
            byOffset.addAll(Collections.nCopies(random.nextInt(4), schema));
            history.add(new WriterSchema(Format.AVRO, schema, Map.of(3, (long) byOffset.size())));
        }
        byOffset.addAll(List.of(SCHEMAS.getLast(), SCHEMAS.getLast()));
        Formats formats = new Formats(Map.of());
        formats.useHistories(Map.of("t", history));
        RowDecoder decoder = formats.decoder(Source.plain("t", Format.AVRO, SCHEMAS.getLast()));
        for (int offset = 0; offset < byOffset.size(); offset++) {
            Map<String, String> cells = Map.of("a", "" + random.nextInt(), "b", "" + random.nextInt(), "c", "null");
            String values = byOffset.get(offset).getFields().stream()
                    .map(field -> cells.get(field.name()))
                    .collect(joining(", "));
            Row row = decoder.decode(3, offset, null, Topologies.encode(byOffset.get(offset), values));
            assertThat(Topologies.decode(row.rowSchema(), row.bytes()))
                    .isEqualTo("null " + cells.get("a") + " " + cells.get("b"));
        }
    }

    @Test
    void aProducerThatLagsIsStillReadAndGarbageGetsTodaysError() {
        Formats formats = new Formats(Map.of());
        formats.useHistories(Map.of("t", List.of(new WriterSchema(Format.AVRO, SCHEMAS.getFirst(), Map.of()))));
        RowDecoder decoder = formats.decoder(Source.plain("t", Format.AVRO, SCHEMAS.getLast()));
        Row row = decoder.decode(0, 9, null, Topologies.encode(SCHEMAS.getFirst(), "5, 6"));
        assertThat(Topologies.decode(row.rowSchema(), row.bytes())).isEqualTo("null 5 6");
        assertThatThrownBy(() -> decoder.decode(0, 9, null, new byte[] {9})).hasMessageContaining("column 'c'");
    }
}
