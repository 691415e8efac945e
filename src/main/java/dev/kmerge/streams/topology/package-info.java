/** The Kafka Streams topology, and the processors that feed the join. */
@NullMarked
package dev.kmerge.streams.topology;

import org.jspecify.annotations.NullMarked;
