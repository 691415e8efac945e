/** CSV and JSON Lines as columns and rows of text. */
@NullMarked
package dev.kmerge.files.read;

import org.jspecify.annotations.NullMarked;
