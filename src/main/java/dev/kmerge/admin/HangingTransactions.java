package dev.kmerge.admin;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.kmerge.problem.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.AbortTransactionSpec;
import org.apache.kafka.clients.admin.DescribeProducersResult;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the job's transactions that their coordinator has ended, but whose marker a partition never got (KAFKA-20734).
 * Such a one holds up the partition's readers, and the same producer's next commit would take its records along.
 */
public final class HangingTransactions {
    private static final Logger LOG = LoggerFactory.getLogger(HangingTransactions.class);
    private static final String GROUP_OFFSETS = "__consumer_offsets";
    private static final Duration PAUSE = Duration.ofMillis(50);
    /** A producer that no coordinator knows is given this long to show that it lives. */
    private static final Duration UNKNOWN_FOR = Duration.ofMinutes(1);

    private static final Set<TransactionState> ENDING = EnumSet.of(
            TransactionState.PREPARE_ABORT, TransactionState.PREPARE_COMMIT, TransactionState.PREPARE_EPOCH_FENCE);

    /** A transaction as one partition has it. */
    private record Open(TopicPartition partition, long producerId, int epoch, long startOffset, int coordinatorEpoch) {}

    private final Cluster cluster;
    private final JobTopics topics;
    private final Predicate<String> isOurs;
    private final Map<Open, Instant> unknownSince = new ConcurrentHashMap<>();

    public HangingTransactions(Cluster cluster, JobTopics topics) {
        this.cluster = cluster;
        this.topics = topics;
        isOurs = Transactions.idsOf(topics.job().name()).asMatchPredicate().or(topics.replayId()::equals);
    }

    /** Aborts those that their coordinator aborted, and fails on any other. */
    public void end() {
        endBeforeWriting("");
    }

    /** As {@link #end}, once the coordinator has written all the markers that it will for this transactional id. */
    public void endBeforeWriting(String transactionalId) {
        while (!tryToEnd(transactionalId)) {
            Uninterruptibles.sleepUninterruptibly(PAUSE);
        }
    }

    private boolean tryToEnd(String awaitedId) {
        Set<Open> open = openIn(partitions());
        unknownSince.keySet().retainAll(open);
        if (open.isEmpty()) {
            return true;
        }
        ListTransactionsOptions ofProducers = new ListTransactionsOptions()
                .filterProducerIds(open.stream().map(Open::producerId).collect(toSet()));
        Map<Long, String> ids = cluster
                .await(cluster.admin().listTransactions(ofProducers).all())
                .stream()
                .collect(toMap(
                        TransactionListing::producerId, TransactionListing::transactionalId, (first, _) -> first));
        Map<String, TransactionDescription> coordinated = cluster.await(cluster.admin()
                .describeTransactions(ids.values().stream().filter(isOurs).toList())
                .all());
        boolean isSettled = true;
        for (Open transaction : open) {
            String id = ids.get(transaction.producerId());
            TransactionDescription known = id == null ? null : coordinated.get(id);
            if (known != null && ENDING.contains(known.state())) {
                isSettled &= !awaitedId.equals(id);
            } else if ((known == null ? id == null && isAbandoned(transaction) : !isOngoing(transaction, known))
                    && openIn(List.of(transaction.partition())).contains(transaction)) { // else it has just ended
                endAsCoordinated(transaction, requireNonNullElse(id, "of an expired id"), known);
            }
        }
        return isSettled;
    }

    private boolean isAbandoned(Open transaction) {
        return transaction.partition().topic().startsWith(topics.prefix())
                && unknownSince
                        .computeIfAbsent(transaction, _ -> Instant.now())
                        .plus(UNKNOWN_FOR)
                        .isBefore(Instant.now());
    }

    private static boolean isOngoing(Open transaction, TransactionDescription known) {
        return known.state() == TransactionState.ONGOING
                && known.producerEpoch() == transaction.epoch()
                && known.topicPartitions().contains(transaction.partition());
    }

    private void endAsCoordinated(Open transaction, String id, @Nullable TransactionDescription known) {
        TopicPartition partition = transaction.partition();
        String what =
                "The transaction %s hangs in partition %d of '%s' from offset %d: a broker has left out its marker (KAFKA-20734)."
                        .formatted(id, partition.partition(), partition.topic(), transaction.startOffset());
        String abort = "`kafka-transactions.sh abort --topic %s --partition %d --start-offset %d`"
                .formatted(partition.topic(), partition.partition(), transaction.startOffset());
        // A coordinator tells only of a producer's last transaction, whose end raises the epoch by one at most.
        TransactionState outcome = known == null || known.producerEpoch() > transaction.epoch() + 1
                ? TransactionState.UNKNOWN
                : known.state();
        if (outcome != TransactionState.COMPLETE_ABORT) {
            throw new Failure(what
                    + (outcome == TransactionState.COMPLETE_COMMIT
                            ? " It was committed"
                            : " It may have been committed")
                    + ", and a client can only abort it. Save its records with a read_uncommitted consumer, and run "
                    + abort
                    + (partition.topic().startsWith(topics.prefix())
                            ? "; the job's state then lacks them, which `kmerge reset --from-start` mends."
                            : "."));
        }
        AbortTransactionSpec spec = new AbortTransactionSpec(
                partition, transaction.producerId(), (short) transaction.epoch(), transaction.coordinatorEpoch());
        try {
            cluster.await(cluster.admin().abortTransaction(spec).all());
        } catch (Failure e) {
            if (e.getCause() instanceof RetriableException) {
                throw e;
            } else if (openIn(List.of(partition)).contains(transaction)) { // else another copy was first
                throw new Failure(what + " It was aborted; have an administrator run " + abort + ". " + e.getMessage());
            }
        }
        LOG.warn("{} It was aborted, and now is there too.", what);
    }

    /** All that the job's transactions write to. The group's offsets are among it, where the user may see their topic. */
    private List<TopicPartition> partitions() {
        List<TopicPartition> partitions = new ArrayList<>(
                TopicAdmin.partitionsOf(cluster.topics().describe(topics.made()).values()));
        cluster.awaitUnless(
                        cluster.admin().describeTopics(List.of(GROUP_OFFSETS)).allTopicNames(),
                        AuthorizationException.class,
                        UnknownTopicOrPartitionException.class)
                .map(found -> found.get(GROUP_OFFSETS))
                .ifPresent(topic -> partitions.add(new TopicPartition(
                        GROUP_OFFSETS,
                        Utils.abs(topics.job().name().hashCode())
                                % topic.partitions().size())));
        return partitions;
    }

    /** Brokers that cannot describe producers are older than the fault. */
    private Set<Open> openIn(List<TopicPartition> partitions) {
        DescribeProducersResult answers = cluster.admin().describeProducers(partitions);
        Set<Open> open = new HashSet<>();
        for (TopicPartition partition : partitions) {
            cluster
                    .awaitUnless(
                            answers.partitionResult(partition),
                            UnsupportedVersionException.class,
                            AuthorizationException.class)
                    .stream()
                    .flatMap(state -> state.activeProducers().stream())
                    .forEach(producer -> producer.currentTransactionStartOffset()
                            .ifPresent(start -> open.add(new Open(
                                    partition,
                                    producer.producerId(),
                                    producer.producerEpoch(),
                                    start,
                                    Math.max(0, producer.coordinatorEpoch().orElse(0))))));
        }
        return open;
    }
}
