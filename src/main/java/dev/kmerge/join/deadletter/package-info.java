/** Records that could not be joined, and the words that say why. */
@NullMarked
package dev.kmerge.join.deadletter;

import org.jspecify.annotations.NullMarked;
