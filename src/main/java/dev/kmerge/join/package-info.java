/**
 * The join itself: indexing a table, matching, waiting and missing. It reaches the world only through a sorted store and a
 * record collector, so topics, files and tests run the same code.
 */
@NullMarked
package dev.kmerge.join;

import org.jspecify.annotations.NullMarked;
