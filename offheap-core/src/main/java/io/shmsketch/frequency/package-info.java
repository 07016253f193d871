/** Sketches that answer how often, which keys most often, and how many in a range. */
package io.shmsketch.frequency;
