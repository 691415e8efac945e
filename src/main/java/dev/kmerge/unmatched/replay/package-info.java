/** Queues the readings that would now be joined, once each. */
@NullMarked
package dev.kmerge.unmatched.replay;

import org.jspecify.annotations.NullMarked;
