/** A sketch for each key, all in one file. */
package io.shmsketch.keyed;
