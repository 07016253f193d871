/**
 * Turns input into keys, in three steps. A {@code LineReader} cuts bytes into records, {@code
 * Records} holds some of them as they were written, and a {@code Batch} takes from each the key and
 * value that a sketch needs. Nothing here prints, or updates a sketch.
 */
package io.shmsketch.cli.input;
