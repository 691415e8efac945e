/**
 * The join itself: indexing a table, matching, waiting and missing. It reaches the world through a {@link
 * dev.kmerge.join.SortedStore} and an {@link dev.kmerge.join.Outlet}, so topics and files run the same code.
 */
@NullMarked
package dev.kmerge.join;

import org.jspecify.annotations.NullMarked;
