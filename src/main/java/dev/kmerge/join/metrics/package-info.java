/** What a copy has done, and how large its tables are. */
@NullMarked
package dev.kmerge.join.metrics;

import org.jspecify.annotations.NullMarked;
