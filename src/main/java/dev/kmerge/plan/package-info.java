/**
 * What a job's joins mean for its columns: keys, conditions, and the shape and bytes of the output. Making a plan finds
 * every mistake that only the schemas show.
 */
@NullMarked
package dev.kmerge.plan;

import org.jspecify.annotations.NullMarked;
