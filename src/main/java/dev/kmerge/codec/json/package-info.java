/**
 * Plain JSON to Avro binary and back, led by a schema. Bytes go straight to bytes, with no tree and no string between
 * them, since this runs twice for every reading.
 */
@NullMarked
package dev.kmerge.codec.json;

import org.jspecify.annotations.NullMarked;
