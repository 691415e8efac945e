/**
 * Reports a job's dead letters by key, and replays those that would now match. Both judge by the job's rows and what
 * it has still to read, with the job's own joins, so they need no running copy.
 */
@NullMarked
package dev.kmerge.unmatched;

import org.jspecify.annotations.NullMarked;
