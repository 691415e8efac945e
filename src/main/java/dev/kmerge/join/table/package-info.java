/** A join's index behind its cache, and the search for a reading's partners in it. */
@NullMarked
package dev.kmerge.join.table;

import org.jspecify.annotations.NullMarked;
