/** Records as they stand in the user's own topics. */
@NullMarked
package dev.kmerge.join.source;

import org.jspecify.annotations.NullMarked;
