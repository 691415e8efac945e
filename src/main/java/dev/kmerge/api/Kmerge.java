package dev.kmerge.api;

import dev.kmerge.admin.Cluster;
import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import dev.kmerge.problem.Misuse;
import dev.kmerge.streams.run.JobRun;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/**
 * One copy of a job inside an application, as {@code kmerge run} starts one in a process. Failures are unchecked, and
 * their messages are those that the command prints.
 */
public final class Kmerge implements AutoCloseable {
    private final Cluster cluster;
    private final JobRun run;

    private Kmerge(Cluster cluster, JobRun run) {
        this.cluster = cluster;
        this.run = run;
    }

    /**
     * Starts the job, and returns while its tables load.
     *
     * @param properties Kafka's and the registry's, by their own names; at least {@code bootstrap.servers}
     */
    public static Kmerge start(Path topology, Map<String, String> properties, Path stateDir) {
        if (!properties.containsKey("bootstrap.servers")) {
            throw new Misuse("The properties need 'bootstrap.servers'.");
        }
        Cluster cluster = new Cluster(properties);
        Formats formats = new Formats(cluster.properties());
        try {
            return new Kmerge(
                    cluster,
                    JobRun.start(Plan.read(topology, formats), formats, cluster, JobRun.Options.continuous(stateDir)));
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    /** Whether this copy's tables are loaded. */
    public boolean isReady() {
        return run.isReady();
    }

    /** False once it has failed or been closed. */
    public boolean isLive() {
        return run.isLive();
    }

    /** Waits this long, and throws as soon as the job has failed. */
    public void watch(Duration time) {
        run.await(time);
    }

    /** Commits, and hands this copy's partitions to the others. */
    @Override
    public void close() {
        run.close();
        cluster.close();
    }
}
