package dev.kmerge.admin;

import dev.kmerge.problem.Failure;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;

/**
 * The transactions of a job's copies. One that a dead copy has left open holds up its tasks and every reader of its
 * topics, and a broker looks for those that have timed out only every ten seconds.
 */
public final class Transactions {
    private static final String TIMEOUT = "transaction.timeout.ms";
    private static final String STREAMS_TIMEOUT_MS = "10000";

    private final Cluster cluster;
    private final Pattern ids;
    private final long timeoutMs;

    public Transactions(Cluster cluster, String job) {
        this.cluster = cluster;
        ids = idsOf(job);
        Map<String, String> given = cluster.properties();
        timeoutMs = Long.parseLong(
                given.getOrDefault("producer." + TIMEOUT, given.getOrDefault(TIMEOUT, STREAMS_TIMEOUT_MS))
                        .strip());
    }

    /** Kafka Streams names a producer by its application, its process and its thread. */
    static Pattern idsOf(String job) {
        return Pattern.compile(Pattern.quote(job) + "-\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}-\\d+");
    }

    public long timeoutMs() {
        return timeoutMs;
    }

    /** Aborts now what the broker would abort at its next look. */
    public void abortTimedOut() {
        ListTransactionsOptions timedOut = new ListTransactionsOptions()
                .filterStates(List.of(TransactionState.ONGOING))
                .filterOnDuration(timeoutMs);
        try {
            List<String> ours = cluster
                    .await(cluster.admin().listTransactions(timedOut).all())
                    .stream()
                    .map(TransactionListing::transactionalId)
                    .filter(ids.asMatchPredicate())
                    .toList();
            if (!ours.isEmpty()) {
                cluster.await(cluster.admin().fenceProducers(ours).all());
            }
        } catch (Failure refused) {
            // An older or stricter cluster leaves it to the broker, which only takes longer.
        }
    }
}
