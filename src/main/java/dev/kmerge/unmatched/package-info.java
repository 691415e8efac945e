/**
 * Reports a job's dead letters by key, and replays those that would now match. Both judge by the table topics as they
 * are now, with the job's own joins, so they need no running copy.
 */
@NullMarked
package dev.kmerge.unmatched;

import org.jspecify.annotations.NullMarked;
