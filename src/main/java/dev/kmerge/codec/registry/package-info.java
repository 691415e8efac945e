/**
 * The few calls that kmerge makes to a schema registry with Confluent's API. It takes Confluent's property names, and
 * tells an outage, which passes, from a refusal, which does not.
 */
@NullMarked
package dev.kmerge.codec.registry;

import org.jspecify.annotations.NullMarked;
