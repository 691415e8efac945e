/** One running copy of a job, from its settings to its end. */
@NullMarked
package dev.kmerge.streams.run;

import org.jspecify.annotations.NullMarked;
