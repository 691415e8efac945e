/** Tries readings against the job's tables, and writes nothing. */
@NullMarked
package dev.kmerge.unmatched.dryrun;

import org.jspecify.annotations.NullMarked;
