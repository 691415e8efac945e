/** Temporary stores for commands, and the job's own table rows read into them. */
@NullMarked
package dev.kmerge.unmatched.store;

import org.jspecify.annotations.NullMarked;
