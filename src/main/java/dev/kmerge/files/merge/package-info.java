/** Joins two files by the topics' own matching, in pandas' order. */
@NullMarked
package dev.kmerge.files.merge;

import org.jspecify.annotations.NullMarked;
