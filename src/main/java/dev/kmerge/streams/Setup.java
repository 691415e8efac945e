package dev.kmerge.streams;

import dev.kmerge.admin.Limits;
import dev.kmerge.codec.Formats;
import dev.kmerge.join.Tally;
import dev.kmerge.plan.Plan;
import java.util.function.Supplier;

/** All that the processors of one topology share. */
record Setup(
        Plan plan,
        Formats formats,
        Supplier<Limits> limits,
        Tally tally,
        Host host,
        Caches caches,
        Broadcasts broadcasts) {}
