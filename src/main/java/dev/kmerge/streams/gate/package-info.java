/** Finds out how recent a task's tables are, and so which readings it may join. */
@NullMarked
package dev.kmerge.streams.gate;

import org.jspecify.annotations.NullMarked;
