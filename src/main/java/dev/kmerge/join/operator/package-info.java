/** A task's chain of joins, which decides whether a reading moves, joins, waits or misses. */
@NullMarked
package dev.kmerge.join.operator;

import org.jspecify.annotations.NullMarked;
