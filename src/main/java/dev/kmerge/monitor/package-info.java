/** What a running job shows over HTTP: its page, its metrics and its health. None of it can change the job. */
@NullMarked
package dev.kmerge.monitor;

import org.jspecify.annotations.NullMarked;
