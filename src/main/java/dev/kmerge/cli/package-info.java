/** The commands, one class each. They parse options and print; the work is done in the packages below. */
@NullMarked
package dev.kmerge.cli;

import org.jspecify.annotations.NullMarked;
