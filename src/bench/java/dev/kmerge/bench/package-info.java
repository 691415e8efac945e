/**
 * The benchmark: it writes seeded workloads to a broker, and runs kmerge and its peers on them in turn. Every contender
 * is a process of its own, measured from outside.
 */
@NullMarked
package dev.kmerge.bench;

import org.jspecify.annotations.NullMarked;
