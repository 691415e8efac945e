/** Learns what a file's columns hold, and reads their cells as such. */
@NullMarked
package dev.kmerge.files.infer;

import org.jspecify.annotations.NullMarked;
