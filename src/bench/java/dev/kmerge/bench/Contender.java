package dev.kmerge.bench;

import com.google.common.collect.ImmutableMap;
import dev.kmerge.bench.peers.FlinkPeer;
import dev.kmerge.bench.peers.StreamsPeer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Who runs a workload: kmerge, with some keys of its join changed, or a peer's main class. */
@SuppressWarnings("ImmutableEnumChecker") // the keys hold only text and lists of it
enum Contender {
    KMERGE(Map.of()),
    /** With its monitor page open. */
    KMERGE_WATCHED(Map.of()),
    KMERGE_BROADCAST(Map.of("placement", "broadcast")),
    KMERGE_INNER(Map.of("how", "inner")),
    KMERGE_RIGHT(Map.of("how", "right")),
    KMERGE_OUTER(Map.of("how", "outer")),
    KMERGE_WHERE(Map.of("where", "left.humidity + right.elevation >= 0")),
    KMERGE_NORMALIZE(Map.of("normalize", List.of("trim", "lower"))),
    DSL_DEFAULT(StreamsPeer.class),
    KTABLE(StreamsPeer.class),
    ROCKSDB_KTABLE(StreamsPeer.class),
    VERSIONED_KTABLE(StreamsPeer.class),
    GLOBAL_KTABLE(StreamsPeer.class),
    FLINK(FlinkPeer.class),
    /** Kafka Streams with no join at all: the ceiling. */
    COPY(StreamsPeer.class);

    final ImmutableMap<String, Object> joinKeys;
    final @Nullable Class<?> peer;

    Contender(Map<String, Object> joinKeys) {
        this.joinKeys = ImmutableMap.copyOf(joinKeys);
        peer = null;
    }

    Contender(Class<?> peer) {
        joinKeys = ImmutableMap.of();
        this.peer = peer;
    }

    boolean keepsMisses() {
        return this != KMERGE_INNER && this != KMERGE_RIGHT;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
