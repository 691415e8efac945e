package dev.kmerge.streams.topology;

import dev.kmerge.admin.Limits;
import dev.kmerge.codec.Formats;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.plan.Plan;
import java.util.function.Supplier;

/** All that the processors of one topology share. */
record TopologyContext(
        Plan plan,
        Formats formats,
        Supplier<Limits> limits,
        JobMetrics metrics,
        TopologyHost host,
        CacheBudget caches,
        BroadcastTables broadcasts) {}
