/** Sorted byte stores, and what all stored values have in common. */
@NullMarked
package dev.kmerge.join.store;

import org.jspecify.annotations.NullMarked;
