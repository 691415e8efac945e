/** The consumer and producer under Kafka Streams, which work the gate, bundle records and guard offsets. */
@NullMarked
package dev.kmerge.streams.client;

import org.jspecify.annotations.NullMarked;
