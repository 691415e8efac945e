package dev.kmerge.monitor;

import com.google.common.base.Ascii;
import dev.kmerge.admin.Cluster;
import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Visible;
import dev.kmerge.unmatched.replay.Replay;
import dev.kmerge.unmatched.report.UnmatchedKey;
import dev.kmerge.unmatched.report.UnmatchedKeys;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The page's list of unmatched keys. It follows the topics only while the page asks, and then within a {@link
 * CpuAllowance}.
 */
final class UnmatchedList implements AutoCloseable {
    private static final int KEYS_SHOWN = 25;
    private static final int LONGEST_KEY = 200;
    private static final long SHORTEST_REST_MS = 1500;
    private static final long KEPT_MS = Duration.ofMinutes(10).toMillis();

    record Miss(
            @Nullable String join,
            @Nullable String key,
            String reason,
            long count,
            long firstSeen,
            long lastSeen,
            @Nullable String suggestion,
            boolean resolvable,
            String detail,
            @Nullable String sample,
            @Nullable String replay) {}

    record Report(UnmatchedKeys.Totals totals, List<Miss> top) {}

    /** The report is null until the first is ready, and {@code time} says how old it is. */
    record Listing(
            @Nullable Report report, long time, @Nullable String problem, long now) {}

    private final UnmatchedKeys keys;
    private final String topologyFile;
    private final String servers;
    private final CpuAllowance allowance = new CpuAllowance();
    private final Latest<Report> latest;
    private volatile long askedAt;

    UnmatchedList(Plan plan, Formats formats, Cluster cluster, String topologyFile, Executor executor) {
        this.topologyFile = topologyFile;
        servers = cluster.address();
        keys = new UnmatchedKeys(plan, formats, cluster, null, UnmatchedKeys.BESIDE_A_JOIN);
        latest = new Latest<>(
                this::look,
                () -> Math.max(SHORTEST_REST_MS, allowance.restMillis(System.currentTimeMillis())),
                System::currentTimeMillis,
                executor);
    }

    Listing list() {
        askedAt = System.currentTimeMillis();
        Latest.Answer<Report> answer = latest.get(Latest.GLANCE);
        return new Listing(answer.value(), answer.time(), answer.problem(), System.currentTimeMillis());
    }

    private Report look() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadCpuTime();
        try {
            UnmatchedKeys.Snapshot snapshot = keys.snapshot(KEYS_SHOWN);
            return new Report(
                    snapshot.totals(), snapshot.keys().stream().map(this::shown).toList());
        } finally {
            allowance.spend(Duration.ofNanos(threads.getCurrentThreadCpuTime() - before), System.currentTimeMillis());
        }
    }

    private Miss shown(UnmatchedKey miss) {
        return new Miss(
                miss.join(),
                cut(miss.key()),
                miss.reason().toString(),
                miss.count(),
                miss.firstSeen().toEpochMilli(),
                miss.lastSeen().toEpochMilli(),
                cut(miss.suggestion()),
                miss.resolvable(),
                Visible.text(miss.detail()),
                miss.sample(),
                miss.key() == null && !miss.resolvable()
                        ? null
                        : Replay.command(topologyFile, miss.key()) + " --bootstrap-server "
                                + Visible.shellWord(servers));
    }

    private static @Nullable String cut(@Nullable String key) {
        return key == null ? null : Ascii.truncate(key, LONGEST_KEY, "…");
    }

    /** Gives back the memory and the connections, once nobody has looked for a while. */
    void releaseIfUnwatched() {
        if (askedAt > 0 && System.currentTimeMillis() - askedAt > KEPT_MS) {
            keys.close();
        }
    }

    @Override
    public void close() {
        keys.close();
    }
}
