/** The cluster as a job sees it: clients with the user's settings, the job's topics, and what is recorded about them. */
@NullMarked
package dev.kmerge.admin;

import org.jspecify.annotations.NullMarked;
