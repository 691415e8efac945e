package dev.kmerge.admin;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.kmerge.codec.Shapes;
import dev.kmerge.join.Parcel;
import dev.kmerge.join.ParcelPack;
import dev.kmerge.join.Salvage;
import dev.kmerge.join.Stored;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Failure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/**
 * Rebuilds a job's internal topics. The readings in them are first parked in a topic of their own, and the meta topic
 * says how far the reset has come, so one that is cut short loses nothing and can be run again.
 */
public final class Reset {
    private static final String PARKED = "parked";

    private final Cluster cluster;
    private final Plan plan;
    private final Shapes shapes;
    private final JobTopics topics;
    private final Progress progress;
    private final Provision provision;
    private final boolean fromStart;
    private final String group;
    private final String stream;

    /** With {@code fromStart}, the stream is read again from its beginning. */
    public Reset(Cluster cluster, Plan plan, Shapes shapes, boolean fromStart) {
        this.cluster = cluster;
        this.plan = plan;
        this.shapes = shapes;
        this.fromStart = fromStart;
        topics = new JobTopics(plan.job());
        progress = new Progress(cluster, plan.job());
        provision = new Provision(cluster, topics);
        group = plan.job().name();
        stream = plan.job().stream().topic();
    }

    /**
     * What a reset does, or would do.
     *
     * @param rebuilt the internal topics that are made anew
     * @param readings how many waiting readings are carried over
     */
    public record Outcome(List<String> rebuilt, long readings, boolean keepsPosition) {}

    /** Empty where the job has never run. */
    public Optional<Outcome> run(boolean isDryRun) {
        Map<String, TopicDescription> sources = provision.sources();
        requireStopped();
        Meta meta = cluster.find(topics.meta()).isPresent() ? new Meta(cluster, topics) : null;
        List<String> old = oldTopics();
        if (meta == null && old.isEmpty() && progress.committed().isEmpty()) {
            return Optional.empty();
        }
        Layout layout = Layout.of(plan, sources);
        Optional<Layout> stored = meta == null ? Optional.empty() : meta.layout();
        stored.ifPresent(was -> Stored.requireKnown(was.format()));
        boolean isSameStream = stored.map(layout::hasStreamOf).orElse(true);
        Predicate<Parcel> isKept = fromStart && isSameStream ? isGoneFromTheStream() : parcel -> true;
        boolean keepsPosition = isSameStream && !fromStart;
        if (isDryRun) {
            return Optional.of(new Outcome(old, readHeld(isKept, pack -> {}), keepsPosition));
        }
        int partitions = requireNonNull(sources.get(stream)).partitions().size();
        if (meta == null) {
            provision.create(List.of(topics.meta()), partitions);
            meta = new Meta(cluster, topics);
        }
        if (!PARKED.equals(meta.read(Deployment.RESETTING))) {
            meta.write(Deployment.RESETTING, "begun");
            park(isKept, partitions);
            meta.write(Deployment.RESETTING, PARKED);
        }
        forgetPositions(keepsPosition);
        if (!isSameStream && !fromStart) {
            progress.moveToStart(plan.job().stream());
        }
        cluster.delete(old);
        provision.create(topics.partitioned(), partitions);
        long readings = unpark();
        Deployment.record(layout, meta, plan, shapes);
        meta.write(Deployment.RESETTING, null);
        cluster.delete(List.of(topics.parked()));
        return Optional.of(new Outcome(old, readings, keepsPosition));
    }

    private void requireStopped() {
        if (progress.hasMembers()) {
            throw new Failure("A copy of '" + group
                    + "' is running; stop every copy first. One that was killed counts for 10 more seconds.");
        }
    }

    /** The internal topics that exist, also those of joins that the file no longer has. */
    private List<String> oldTopics() {
        Pattern index = Pattern.compile(Pattern.quote(topics.prefix()) + "index-\\d+");
        return cluster.await(cluster.admin().listTopics().names()).stream()
                .filter(topic -> topics.partitioned().contains(topic)
                        || index.matcher(topic).matches())
                .sorted()
                .toList();
    }

    /** A reading that the stream still has is read again, so only the others need keeping. */
    private Predicate<Parcel> isGoneFromTheStream() {
        GoneReadings gone = new GoneReadings();
        readHeld(parcel -> true, pack -> ParcelPack.unpack(pack).forEach(parcel -> gone.add(parcel.origin())));
        gone.lookIn(cluster, stream);
        return parcel -> gone.contains(parcel.origin());
    }

    private void park(Predicate<Parcel> isKept, int partitions) {
        cluster.delete(List.of(topics.parked()));
        provision.create(List.of(topics.parked()), partitions);
        write(topics.parked(), send -> readHeld(isKept, send));
        requireStopped();
    }

    private long unpark() {
        return write(topics.shuffle(), send -> {
            long[] count = {0};
            read(topics.parked(), record -> {
                count[0] += ParcelPack.unpack(record.value()).size();
                send.accept(record.value());
            });
            return count[0];
        });
    }

    /** Gives the held readings and then those between tasks, which are younger, in packs. Returns their number. */
    private long readHeld(Predicate<Parcel> isKept, Consumer<byte[]> send) {
        long[] count = {0};
        Consumer<List<Parcel>> keep = parcels -> {
            ParcelPack pack = new ParcelPack();
            parcels.stream().filter(isKept).forEach(parcel -> {
                pack.add(parcel);
                count[0]++;
            });
            if (pack.size() > 0) {
                send.accept(pack.take());
            }
        };
        String changelog = topics.changelog(JobTopics.HELD_STORE);
        Map<Integer, Salvage> tasks = new HashMap<>();
        read(
                changelog,
                record -> tasks.computeIfAbsent(record.partition(), _ -> new Salvage())
                        .note(record.offset(), record.key(), record.value()));
        read(
                changelog,
                record -> keep.accept(requireNonNull(tasks.get(record.partition()))
                        .take(record.offset(), record.key(), record.value())));
        // Reading to the end waits out a killed copy's transaction, so only then are the committed offsets final.
        read(topics.shuffle(), record -> {});
        Map<TopicPartition, Long> committed = progress.committed();
        read(topics.shuffle(), record -> {
            if (record.offset() >= committed.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L)) {
                keep.accept(ParcelPack.unpack(record.value()));
            }
        });
        return count[0];
    }

    private void forgetPositions(boolean keepsStream) {
        Set<TopicPartition> stale = Sets.filter(
                progress.committed().keySet(),
                partition -> !(keepsStream && partition.topic().equals(stream)));
        if (!stale.isEmpty()) {
            cluster.await(
                    cluster.admin().deleteConsumerGroupOffsets(group, stale).all());
        }
    }

    private void read(String topic, Consumer<ConsumerRecord<byte[], byte[]>> each) {
        if (cluster.find(topic).isPresent()) {
            try (TopicReader reader = new TopicReader(cluster, topic)) {
                reader.readToEnd(IsolationLevel.READ_UNCOMMITTED, each);
            }
        }
    }

    /** One partition keeps the packs in order; its task sends each reading on to where its key now belongs. */
    private long write(String topic, ToLongFunction<Consumer<byte[]>> packs) {
        CompletableFuture<Void> failure = new CompletableFuture<>();
        long count;
        try (Producer<byte[], byte[]> producer =
                cluster.producer(Map.of("max.request.size", 64 << 20, "buffer.memory", 64 << 20))) {
            count = packs.applyAsLong(pack -> {
                var _ = producer.send(new ProducerRecord<>(topic, 0, null, pack), (written, thrown) -> {
                    if (thrown != null) {
                        failure.completeExceptionally(thrown);
                    }
                });
            });
        }
        failure.complete(null);
        cluster.await(failure);
        return count;
    }
}
