/** A copy's local RocksDB stores, and whether they may still be used. */
@NullMarked
package dev.kmerge.streams.state;

import org.jspecify.annotations.NullMarked;
