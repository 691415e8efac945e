/**
 * Rebuilds a job's state for a changed topology. The new state is made beside the old, and replaces it only once it is
 * whole.
 */
@NullMarked
package dev.kmerge.reset;

import org.jspecify.annotations.NullMarked;
