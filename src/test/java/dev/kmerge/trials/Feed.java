package dev.kmerge.trials;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.avro.Schema;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A light, steady load on a thread of its own. The tables grow all the time, but a row is always in its topic before
 * the first reading that needs it, so there is one right answer whatever befalls the job.
 */
final class Feed implements AutoCloseable {
    private static final int ROUND_MS = Integer.getInteger("round", 150);
    private static final int REGIONS = 20;
    private static final int READINGS_A_ROUND = 30;

    private final Rig rig;
    private final boolean isFramed;
    private final Random random;
    private final Reference reference = new Reference();
    private final Map<Topic, Integer> schemaIds = new ConcurrentHashMap<>();
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> feeding;
    private final AtomicLong nextId = new AtomicLong();
    private final Set<String> deleted = new HashSet<>();
    private long round;

    Feed(Rig rig, ChaosJob job, long seed) {
        this.rig = rig;
        isFramed = job.usesRegistry();
        random = new Random(seed);
        changeSchemas();
        for (long region = 1; region < REGIONS; region++) { // region 0 stays unknown
            put(Topic.REGIONS, "R" + region, region);
        }
        LongStream.range(0, REGIONS).forEach(_ -> feedRound());
        feeding = thread.scheduleWithFixedDelay(this::feedRound, 0, ROUND_MS, TimeUnit.MILLISECONDS);
    }

    /** From now on records carry schema ids that no copy has met. */
    void changeSchemas() {
        for (Topic topic : Topic.values()) {
            Schema changed = new Schema.Parser().parse(topic.schema.toString());
            changed.addProp("follows", schemaIds.getOrDefault(topic, 0));
            schemaIds.put(topic, rig.registry.register(topic + "-value", changed));
        }
    }

    /** The id that the next reading gets. */
    long nextId() {
        return nextId.get();
    }

    /** Adds a station that no later reading asks for, and one reading of it, whose id it returns. */
    synchronized long addStation(String station) {
        put(Topic.STATIONS, station, "R1", round);
        rig.producer.flush();
        long id = nextId();
        reference.readings.add(read(station, false).get());
        return id;
    }

    /** Deletes such a station once its reading is joined. From then on, some readings ask for it again. */
    synchronized void deleteStation(String station) {
        rig.cluster.await(rig.producer.send(Topic.STATIONS.record(station, null)));
        deleted.add(station);
    }

    private synchronized void feedRound() {
        round++;
        for (long station : List.of(round, 1 + random.nextLong(round))) { // a new row, and an old one again
            put(Topic.STATIONS, "S" + station, "R" + (station % REGIONS), station);
        }
        if (round % 10 == 0) {
            put(Topic.STATIONS, "quiet" + round, "R1", round);
            put(Topic.REGIONS, "quiet" + round, round);
        }
        String calibrated = "S" + (1 + random.nextLong(round));
        for (String station : List.of("S" + round, calibrated)) {
            send(Topic.CALIBRATIONS, station, Topic.CALIBRATIONS.encode(station, round, 7 * round));
            reference.gains.computeIfAbsent(station, _ -> new TreeMap<>()).put(round, 7 * round);
        }
        rig.producer.flush();
        List<Supplier<Reference.Reading>> sent =
                new ArrayList<>(List.of(read("S" + round, false), read(calibrated, false)));
        deleted.stream()
                .skip(random.nextInt(deleted.size() + 1))
                .limit(1)
                .forEach(station -> sent.add(read(station, false)));
        while (sent.size() < READINGS_A_ROUND) {
            int dice = random.nextInt(100);
            String station = (dice < 10 ? "unknown" : "S") + (1 + random.nextLong(round));
            sent.add(read(dice == 0 ? null : station, dice == 1));
        }
        sent.forEach(reading -> reference.readings.add(reading.get()));
    }

    private void put(Topic table, Object... cells) {
        Map<String, Object> row = new HashMap<>();
        table.schema.getFields().forEach(field -> row.put(field.name(), cells[field.pos()]));
        reference.tables.get(table).put((String) cells[0], row);
        send(table, (String) cells[0], table.encode(cells));
    }

    /** Half of the readings have another record key than their station, and so must change tasks. */
    private Supplier<Reference.Reading> read(@Nullable String station, boolean isCorrupt) {
        long id = nextId.getAndIncrement();
        long time = round;
        boolean isStationGone = deleted.contains(station);
        byte[] value = Topic.READINGS.encode(id, station, time);
        Supplier<RecordMetadata> sent = send(
                Topic.READINGS,
                random.nextBoolean() ? station : "sensor" + id,
                isCorrupt ? Arrays.copyOf(value, value.length - 1) : value);
        return () -> new Reference.Reading(
                id,
                station,
                time,
                isCorrupt,
                isStationGone,
                "readings/" + sent.get().partition() + "/" + sent.get().offset());
    }

    private Supplier<RecordMetadata> send(Topic topic, @Nullable String key, byte[] row) {
        byte[] value = isFramed
                ? ByteBuffer.allocate(5 + row.length)
                        .put((byte) 0)
                        .putInt(schemaIds.get(topic))
                        .put(row)
                        .array()
                : row;
        Future<RecordMetadata> sent = rig.producer.send(topic.record(key, value));
        return () -> rig.cluster.await(sent);
    }

    /** Stops, and returns all that was fed. */
    Reference finish() throws Exception {
        if (feeding.isDone()) {
            feeding.get(); // it ends by itself only by failing
        }
        thread.shutdown();
        Rig.await("the end of the feed", thread::isTerminated);
        return reference;
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
