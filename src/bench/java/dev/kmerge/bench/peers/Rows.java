package dev.kmerge.bench.peers;

import org.apache.avro.Schema;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.jspecify.annotations.Nullable;

/** Rows of one schema, as a peer decodes, joins and encodes them. */
interface Rows<V> {
    V decode(byte[] bytes);

    byte[] encode(V row);

    byte @Nullable [] key(V row, String column);

    /** The rows that a left join of these with a table gives. */
    Rows<V> joinedWith(Schema table, String leftKey, String rightKey);

    /** On the result of {@link #joinedWith}: makes one of its rows. */
    V join(V left, @Nullable V right);

    default Serde<V> serde() {
        return Serdes.serdeFrom(
                (topic, row) -> row == null ? null : encode(row),
                (topic, bytes) -> bytes == null ? null : decode(bytes));
    }
}
