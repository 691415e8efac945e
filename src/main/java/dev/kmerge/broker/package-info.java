/** Apache Kafka itself, in this process, for demos and tests. */
@NullMarked
package dev.kmerge.broker;

import org.jspecify.annotations.NullMarked;
