/**
 * Bytes and their meaning. Whatever format a topic has, a row inside kmerge is plain Avro binary with a known {@link
 * dev.kmerge.codec.RowSchema}, so that one splice serves them all.
 */
@NullMarked
package dev.kmerge.codec;

import org.jspecify.annotations.NullMarked;
