/**
 * The demo: a feed of weather readings for {@code topology/stations.yaml}, told as a story in the terminal. It only
 * writes and reads the job's topics, so the job may run in this process or in another.
 */
@NullMarked
package dev.kmerge.demo;

import org.jspecify.annotations.NullMarked;
