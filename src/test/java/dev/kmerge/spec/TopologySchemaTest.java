package dev.kmerge.spec;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.BooleanNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the JSON Schema that editors use equal to what the reader of topology files takes. */
class TopologySchemaTest {
    private static JsonNode schema;

    @BeforeAll
    static void read() throws IOException {
        schema = new ObjectMapper()
                .readTree(Path.of("schemas/topology.schema.json").toFile());
    }

    static Stream<Arguments> sections() {
        return Stream.of(
                Arguments.of("", TopologyFile.KEYS),
                Arguments.of("/$defs/stream", TopologyFile.STREAM_KEYS),
                Arguments.of("/$defs/table", TopologyFile.TABLE_KEYS),
                Arguments.of("/$defs/sink", TopologyFile.SINK_KEYS),
                Arguments.of("/$defs/join", List.of(JoinReader.MERGE, JoinReader.MERGE_ASOF)),
                Arguments.of("/$defs/merge", JoinReader.keysOf(JoinReader.MERGE)),
                Arguments.of("/$defs/merge_asof", JoinReader.keysOf(JoinReader.MERGE_ASOF)));
    }

    @ParameterizedTest
    @MethodSource("sections")
    void aSectionHasTheReadersKeysAndNoOthers(String pointer, List<String> keys) {
        JsonNode section = schema.at(pointer);
        assertThat(section.get("properties").fieldNames()).toIterable().containsExactlyInAnyOrderElementsOf(keys);
        assertThat(section.get("additionalProperties")).isEqualTo(BooleanNode.FALSE);
    }

    static Stream<Arguments> choices() {
        return Stream.of(
                Arguments.of("format", Section.spellings(Format.class, '-')),
                Arguments.of("envelope", Section.spellings(Source.Envelope.class, '-')),
                Arguments.of("key_format", Section.spellings(Source.KeyFormat.class, '-')),
                Arguments.of("placement", Section.spellings(Join.Placement.class, '_')),
                Arguments.of("step", Section.spellings(Join.Normalize.class, '_')),
                Arguments.of("merge/properties/how", Section.spellings(Join.How.class, '_')),
                Arguments.of("merge/properties/validate", Section.spellings(Join.Validate.class, '_')),
                Arguments.of("merge_asof/properties/direction", Section.spellings(AsOf.Direction.class, '_')));
    }

    @ParameterizedTest
    @MethodSource("choices")
    void everyChoiceIsOffered(String definition, Map<String, ?> choices) {
        assertThat(schema.at("/$defs/" + definition + "/enum"))
                .map(JsonNode::asText)
                .containsAll(choices.keySet());
    }

    @Test
    void everyReferenceLeadsSomewhere() {
        assertThat(schema.findValuesAsText("$ref"))
                .isNotEmpty()
                .allMatch(target -> schema.at(target.substring(1)).isObject());
    }
}
