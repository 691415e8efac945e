package dev.kmerge.join.operator;

import dev.kmerge.codec.Formats;
import dev.kmerge.join.metrics.JobMetrics;
import dev.kmerge.join.store.SortedStore;
import dev.kmerge.join.table.Table;
import dev.kmerge.plan.Plan;
import java.util.List;

/**
 * What the joins of one partition work with.
 *
 * @param state the durable store for held readings and what else the joins remember
 * @param tables the table of each join
 * @param isBounded whether the run ends by itself, so that no reading waits
 */
public record JoinContext(
        Plan plan,
        Formats formats,
        int partition,
        SortedStore state,
        List<Table> tables,
        RecordCollector collector,
        JobMetrics metrics,
        boolean isBounded) {}
