/**
 * Trials of real kmerge processes against a broker process. {@code ChaosIT} runs in every build; each {@code *Trial} runs
 * on demand, as in {@code mvn -Dquick test -Dtest=SizeTrial}, and prints its figures.
 */
@NullMarked
package dev.kmerge.trials;

import org.jspecify.annotations.NullMarked;
