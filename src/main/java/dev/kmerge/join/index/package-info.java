/** Turns a table's records into the entries of its index, whatever keys they move between. */
@NullMarked
package dev.kmerge.join.index;

import org.jspecify.annotations.NullMarked;
