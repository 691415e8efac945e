/** Failures that users are expected to meet. Each is told in a sentence, without a stack trace. */
@NullMarked
package dev.kmerge.problem;

import org.jspecify.annotations.NullMarked;
