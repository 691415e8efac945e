/** Sums dead letters up by key, and suggests what each key was meant to be. */
@NullMarked
package dev.kmerge.unmatched.report;

import org.jspecify.annotations.NullMarked;
