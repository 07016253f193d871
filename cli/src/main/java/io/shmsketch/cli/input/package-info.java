/**
 * Turns input into keys. A {@code RecordReader} cuts bytes into blocks of {@code Records}, a {@code
 * Batch} takes from each record the key and value that a sketch needs, and a {@code Pipeline}
 * spreads the blocks over the cores. Nothing here updates a sketch.
 */
package io.shmsketch.cli.input;
