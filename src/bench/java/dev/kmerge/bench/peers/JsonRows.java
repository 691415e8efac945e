package dev.kmerge.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Jackson trees. The table's columns are added to the reading's own tree, which suits names that do not clash. */
record JsonRows(Layout layout) implements Rows<ObjectNode> {
    private static final ObjectMapper JSON = com.fasterxml.jackson.databind.json.JsonMapper.builder()
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .build();

    @Override
    public ObjectNode decode(byte[] bytes) {
        try {
            return (ObjectNode) JSON.readTree(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public byte[] encode(ObjectNode row) {
        try {
            return JSON.writeValueAsBytes(row);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public byte @Nullable [] key(ObjectNode row, String column) {
        String key = row.path(column).textValue();
        return key == null ? null : key.getBytes(UTF_8);
    }

    @Override
    public JsonRows joinedWith(Schema table, String leftKey, String rightKey) {
        return new JsonRows(layout.joinedWith(table, leftKey, rightKey));
    }

    @Override
    public ObjectNode join(ObjectNode left, @Nullable ObjectNode right) {
        for (Schema.Field field : layout.carried()) {
            left.set(field.name(), right == null ? null : right.get(field.name()));
        }
        return left;
    }
}
