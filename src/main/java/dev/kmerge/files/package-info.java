/**
 * CSV and JSON Lines files: reading them, joining them, and moving their rows to and from topics. The matching itself
 * is the join package's.
 */
@NullMarked
package dev.kmerge.files;

import org.jspecify.annotations.NullMarked;
