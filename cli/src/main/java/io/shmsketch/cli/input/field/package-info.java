/**
 * Finds the chosen fields of one record: in a plain line, between delimiters, in CSV or in JSON.
 */
package io.shmsketch.cli.input.field;
