package dev.kmerge.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kmerge.admin.Cluster;
import dev.kmerge.codec.Output;
import dev.kmerge.spec.Job;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Writes stations and readings to the job's input topics, which it creates if they are missing. */
final class Feeder implements AutoCloseable {
    private static final int PARTITIONS = 1;

    private final Cluster cluster;
    private final String readings;
    private final String stations;
    private final Producer<byte[], byte[]> producer;
    private final Random random = new Random();

    Feeder(Cluster cluster, Job job) {
        this.cluster = cluster;
        readings = job.stream().topic();
        stations = job.joins().get(0).table().topic();
        cluster.topics()
                .createMissing(List.of(topic(readings), topic(stations).configs(Map.of("cleanup.policy", "compact"))));
        producer = cluster.producer(Map.of());
    }

    private static NewTopic topic(String name) {
        return new NewTopic(name, Optional.of(PARTITIONS), Optional.empty());
    }

    void register(String station, int elevation, String zone) {
        send(
                stations,
                station,
                new Output().writeString(station).writeLong(elevation).writeString(zone));
    }

    void measure(String station) {
        double temp = random.nextInt(80, 180) / 10.0;
        send(
                readings,
                station,
                new Output()
                        .writeLong(System.currentTimeMillis())
                        .writeString(station)
                        .writeDouble(temp));
    }

    private void send(String topic, String station, Output value) {
        cluster.await(producer.send(new ProducerRecord<>(topic, station.getBytes(UTF_8), value.toArray())));
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}
