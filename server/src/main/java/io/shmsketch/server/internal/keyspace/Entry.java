package io.shmsketch.server.internal.keyspace;

import io.shmsketch.Sketch;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.store.SketchFile;
import org.jspecify.annotations.Nullable;

/** What the server knows of one sketch file. The file may have gone since. */
final class Entry {
  final Bytes key;
  final String name;

  /** Entries are numbered as they appear, and a scan goes through them in that order. */
  final long number;

  // These three outlast the server, in the Notes.

  long deadline = Keyspace.NEVER;

  /** Whether a client has removed members, and added none since. See {@link Keyspace}. */
  boolean shrunk;

  /** How many keys a client asked a top-keys sketch to list, or 0. */
  int listed;

  /** Whether a client has deleted the key, and the file has yet to go. */
  boolean doomed;

  /** Whether the file may yet be made by another thread, so that its absence means nothing. */
  boolean announced;

  // These belong to OpenSketches.

  @Nullable Sketch sketch;
  @Nullable SketchFile file;
  @Nullable Object inode;
  long soughtInTurn;
  boolean used;
  boolean queued;

  Entry(Bytes key, String name, long number) {
    this.key = key;
    this.name = name;
    this.number = number;
  }

  /** Returns an entry for a table of the server's own, which no key names. */
  static Entry ofTable(String name) {
    return new Entry(Bytes.of(name), name, -1);
  }

  boolean isTable() {
    return number < 0;
  }

  boolean isOver() {
    return doomed || (deadline != Keyspace.NEVER && deadline <= System.currentTimeMillis());
  }
}
