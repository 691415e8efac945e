/**
 * The joins that kmerge is compared with, each tuned as its own experts would. They read the same topology file as
 * kmerge, and write the same rows.
 */
@NullMarked
package dev.kmerge.bench.peers;

import org.jspecify.annotations.NullMarked;
