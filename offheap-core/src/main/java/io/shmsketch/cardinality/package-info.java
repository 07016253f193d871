/** Sketches that answer how many distinct keys. */
package io.shmsketch.cardinality;
