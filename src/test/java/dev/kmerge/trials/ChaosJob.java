package dev.kmerge.trials;

import java.io.IOException;
import java.util.List;

/** The topologies that chaos is tried on. */
@SuppressWarnings("ImmutableEnumChecker")
enum ChaosJob {
    LEFT("avro", new Step(Topic.STATIONS, false, "partitioned")),
    LEFT_BROADCAST("avro", new Step(Topic.STATIONS, false, "broadcast")),
    OUTER("avro", new Step(Topic.STATIONS, true, "partitioned")),
    AS_OF("avro", new Step(Topic.CALIBRATIONS, false, "partitioned")),
    AS_OF_BROADCAST("avro", new Step(Topic.CALIBRATIONS, false, "broadcast")),
    CHAIN(
            "avro-confluent",
            new Step(Topic.STATIONS, false, "partitioned"),
            new Step(Topic.CALIBRATIONS, false, "broadcast"),
            new Step(Topic.REGIONS, true, "partitioned")),
    CHAIN_BROADCAST(
            "avro",
            new Step(Topic.STATIONS, false, "broadcast"),
            new Step(Topic.CALIBRATIONS, false, "partitioned"),
            new Step(Topic.REGIONS, false, "broadcast"));

    /** One left or outer join. */
    record Step(Topic table, boolean isOuter, String placement) {
        String entry(String format) {
            String how = isOuter ? "how: outer, right_only_after: 10s, " : "how: left, ";
            return table.joined(format, (table == Topic.CALIBRATIONS ? "" : how) + "wait: 2s, placement: " + placement);
        }
    }

    final String format;
    final List<Step> steps;

    ChaosJob(String format, Step... steps) {
        this.format = format;
        this.steps = List.of(steps);
    }

    boolean usesRegistry() {
        return format.equals("avro-confluent");
    }

    void define(Rig rig) throws IOException {
        rig.define(
                format, "json", steps.stream().map(step -> step.entry(format)).toArray(String[]::new));
    }
}
