/** Reads the dead letters that have not been replayed. */
@NullMarked
package dev.kmerge.unmatched.letters;

import org.jspecify.annotations.NullMarked;
