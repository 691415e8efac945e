package dev.kmerge.bench;

import static dev.kmerge.bench.Contender.COPY;
import static dev.kmerge.bench.Contender.DSL_DEFAULT;
import static dev.kmerge.bench.Contender.FLINK;
import static dev.kmerge.bench.Contender.GLOBAL_KTABLE;
import static dev.kmerge.bench.Contender.KMERGE;
import static dev.kmerge.bench.Contender.KMERGE_BROADCAST;
import static dev.kmerge.bench.Contender.KMERGE_INNER;
import static dev.kmerge.bench.Contender.KMERGE_NORMALIZE;
import static dev.kmerge.bench.Contender.KMERGE_OUTER;
import static dev.kmerge.bench.Contender.KMERGE_RIGHT;
import static dev.kmerge.bench.Contender.KMERGE_WATCHED;
import static dev.kmerge.bench.Contender.KMERGE_WHERE;
import static dev.kmerge.bench.Contender.KTABLE;
import static dev.kmerge.bench.Contender.ROCKSDB_KTABLE;
import static dev.kmerge.bench.Contender.VERSIONED_KTABLE;

import dev.kmerge.bench.Dataset.Placement;
import dev.kmerge.bench.Weather.Columns;
import dev.kmerge.spec.Format;
import java.util.List;
import java.util.Locale;

/** How each workload differs from the first, and who runs it. */
@SuppressWarnings("ImmutableEnumChecker") // the lambdas hold no state
enum Workload {
    KEYED(data -> {}, KMERGE, DSL_DEFAULT, KTABLE, GLOBAL_KTABLE, FLINK, COPY),
    MONITOR(data -> {}, KMERGE, KMERGE_WATCHED),
    JOINS(
            data -> {},
            KMERGE,
            KMERGE_INNER,
            KMERGE_RIGHT,
            KMERGE_OUTER,
            KMERGE_WHERE,
            KMERGE_NORMALIZE,
            KMERGE_BROADCAST),
    BROADCAST(data -> data.placement = Placement.UNKEYED, KMERGE_BROADCAST, GLOBAL_KTABLE),
    UNKEYED(data -> data.placement = Placement.UNKEYED, KMERGE, KTABLE),
    CRC32(data -> data.placement = Placement.CRC32, KMERGE, KTABLE),
    BIG_TABLE(
            data -> {
                data.stations = 10_000_000;
                data.skewed = true;
            },
            KMERGE,
            ROCKSDB_KTABLE),
    HALF_UNMATCHED(data -> data.unknown = 0.5, KMERGE, KTABLE, GLOBAL_KTABLE),
    AS_OF(data -> data.versions = 4, KMERGE, VERSIONED_KTABLE, FLINK),
    /** Only the number of readings counts here: the rows come from {@link Flights}. */
    FLIGHTS(data -> data.readings /= 2, KMERGE, KMERGE_BROADCAST, KTABLE, GLOBAL_KTABLE),
    TABLE_LOAD(
            data -> {
                data.stations = 1_000_000;
                data.readings = 1000;
                data.unknown = 0;
            },
            KMERGE,
            KTABLE),
    CHAIN(data -> data.chained = true, KMERGE, KMERGE_BROADCAST),
    AVRO_CONFLUENT(data -> data.format = Format.AVRO_CONFLUENT, KMERGE),
    JSON(data -> data.format = Format.JSON, KMERGE, KTABLE, GLOBAL_KTABLE),
    WIDE(
            data -> {
                data.columns = Columns.WIDE;
                data.readings /= 6;
            },
            KMERGE,
            GLOBAL_KTABLE),
    NESTED(data -> data.columns = Columns.NESTED, KMERGE, GLOBAL_KTABLE),
    KEY_LAST(data -> data.columns = Columns.KEY_LAST, KMERGE, GLOBAL_KTABLE),
    LONG_KEYS(
            data -> {
                data.keyPrefix = "network/branch/".repeat(8);
                data.readings /= 2;
            },
            KMERGE,
            GLOBAL_KTABLE),
    MANY_PARTITIONS(data -> data.partitions = 64, KMERGE, GLOBAL_KTABLE),
    /** Start-up, latency and idle CPU, as {@link LiveTrial} measures them. */
    LIVE(
            data -> {
                data.stations = 1000;
                data.readings = 1000;
                data.unknown = 0;
            },
            KMERGE,
            DSL_DEFAULT);

    private final java.util.function.Consumer<Weather> change;
    final List<Contender> contenders;

    Workload(java.util.function.Consumer<Weather> change, Contender... contenders) {
        this.change = change;
        this.contenders = List.of(contenders);
    }

    Weather weather() {
        Weather weather = new Weather();
        change.accept(weather);
        return weather;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
