/** What a running job shows over HTTP. All of it is read-only. */
@NullMarked
package dev.kmerge.monitor;

import org.jspecify.annotations.NullMarked;
