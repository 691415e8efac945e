/** Readings that wait for a row or change partition, and how they are stored. */
@NullMarked
package dev.kmerge.join.pending;

import org.jspecify.annotations.NullMarked;
