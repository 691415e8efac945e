package dev.kmerge.monitor;

import dev.kmerge.admin.Cluster;
import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import dev.kmerge.streams.run.JobRun;
import java.nio.file.Path;
import java.util.Map;

/** One copy of a job with its monitor, in this process. */
final class RunningCopy implements AutoCloseable {
    final Monitor monitor = MonitorTest.onLoopback();
    private final JobRun run;

    RunningCopy(Path topology, Cluster cluster, Path stateDir) {
        Formats formats = new Formats(Map.of());
        run = JobRun.start(Plan.read(topology, formats), formats, cluster, JobRun.Options.continuous(stateDir));
        monitor.show(run, cluster, formats, "job.yaml");
    }

    @Override
    public void close() {
        monitor.close();
        run.close();
    }
}
