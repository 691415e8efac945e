/** Moves rows between files and topics. */
@NullMarked
package dev.kmerge.files.transfer;

import org.jspecify.annotations.NullMarked;
