package dev.kmerge.join;

import dev.kmerge.codec.Formats;
import dev.kmerge.plan.Plan;
import java.util.List;

/**
 * What the joins of one partition work with.
 *
 * @param state the durable store for held readings and what else the joins remember
 * @param tables the table of each join
 * @param isBounded whether the run ends by itself, so that no reading waits
 */
public record Task(
        Plan plan,
        Formats formats,
        int partition,
        SortedStore state,
        List<Table> tables,
        Outlet outlet,
        Tally tally,
        boolean isBounded) {}
