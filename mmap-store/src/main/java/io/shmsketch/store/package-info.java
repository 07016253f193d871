/** Sketches in files: create, open, replace, delete, snapshot and restore. */
package io.shmsketch.store;
