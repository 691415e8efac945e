/**
 * kmerge from Java: {@link dev.kmerge.api.Kmerge} runs a topology file, and {@link dev.kmerge.api.TopologyTester} tries
 * one without a broker. Only this package is meant for applications.
 */
@NullMarked
package dev.kmerge.api;

import org.jspecify.annotations.NullMarked;
