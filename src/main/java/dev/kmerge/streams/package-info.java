/**
 * The join on Kafka Streams. Readings are a KStream and each table's index a KTable; the clients underneath hold readings
 * back until the tables are loaded, and move records in bundles.
 */
@NullMarked
package dev.kmerge.streams;

import org.jspecify.annotations.NullMarked;
