/** What a topology file says, as records. Reading it checks everything that needs no look at the columns. */
@NullMarked
package dev.kmerge.spec;

import org.jspecify.annotations.NullMarked;
