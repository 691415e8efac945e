package dev.kmerge.trials;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The join done plainly, on all that was fed. Rows and dead letters are lines of text, so that a difference reads well. */
final class Reference {
    private static final List<String> COLUMNS = List.of("id", "station", "region", "height", "gain", "rank");
    private static final ObjectMapper JSON = new ObjectMapper();

    /** A reading, and where it stands in its topic. */
    record Reading(
            long id, @Nullable String station, long time, boolean isCorrupt, boolean isStationGone, String place) {}

    final List<Reading> readings = new ArrayList<>();
    /** The rows of the stations and the regions, by their key. */
    final Map<Topic, Map<String, Map<String, Object>>> tables =
            Map.of(Topic.STATIONS, new HashMap<>(), Topic.REGIONS, new HashMap<>());

    final Map<String, NavigableMap<Long, Long>> gains = new HashMap<>();

    Multiset<String> join(ChaosJob job) {
        Multiset<String> lines = HashMultiset.create();
        Set<Map<String, Object>> matched = new HashSet<>();
        for (Reading reading : readings) {
            if (reading.isCorrupt()) {
                lines.add(letter("null", "bad_record", reading.place()));
                continue;
            }
            Map<String, Object> row = new HashMap<>(Map.of("id", reading.id()));
            row.put("station", reading.station());
            for (ChaosJob.Step step : job.steps) {
                Object key = row.get(step.table() == Topic.REGIONS ? "region" : "station");
                boolean isGone = reading.isStationGone() && step.table() == Topic.STATIONS;
                Map<String, Object> partner =
                        key == null || isGone ? null : partner(step.table(), (String) key, reading.time());
                if (partner != null) {
                    row.putAll(partner);
                    matched.add(partner);
                } else if (key != null || step.table() != Topic.REGIONS) { // else an earlier miss made it null
                    lines.add(letter(step.table().toString(), key == null ? "null_key" : "no_match", reading.place()));
                }
            }
            lines.add(line(row::get));
        }
        job.steps.stream()
                .filter(ChaosJob.Step::isOuter)
                .flatMap(step -> tables.get(step.table()).values().stream())
                .filter(row -> !matched.contains(row))
                .forEach(row -> lines.add(line(row::get)));
        return lines;
    }

    private @Nullable Map<String, Object> partner(Topic table, String key, long time) {
        if (table != Topic.CALIBRATIONS) {
            return tables.get(table).get(key);
        }
        Map.Entry<Long, Long> version = gains.getOrDefault(key, new TreeMap<>()).floorEntry(time);
        return version == null ? null : Map.of("gain", version.getValue());
    }

    static JsonNode parse(ConsumerRecord<byte[], byte[]> record) {
        try {
            return JSON.readTree(record.value());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String lineOfRow(JsonNode row) {
        return line(column -> row.hasNonNull(column) ? row.get(column).asText() : null);
    }

    static String lineOfLetter(JsonNode letter) {
        return letter(
                letter.get("join").asText(),
                letter.get("reason").asText(),
                letter.get("topic").asText() + "/" + letter.get("partition") + "/" + letter.get("offset"));
    }

    private static String line(Function<String, Object> cells) {
        return COLUMNS.stream()
                .filter(column -> cells.apply(column) != null)
                .map(column -> column + "=" + cells.apply(column))
                .collect(joining(" "));
    }

    private static String letter(String join, String reason, String place) {
        return reason + " in " + join + " at " + place;
    }
}
