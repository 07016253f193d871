package io.shmsketch.cli.input.field;

/**
 * Finds some fields of one record at a time. Each is put in a numbered <em>slot</em>, as a range of
 * bytes without any quoting or escapes. An instance belongs to one thread.
 */
public abstract class Fields {
  final int[] starts;
  final int[] ends;
  byte[] bytes = {};

  Fields(int slots) {
    this.starts = new int[slots];
    this.ends = new int[slots];
  }

  /**
   * Fills the slots from a record. In its array it must be followed by a line end, and then by
   * sixteen more bytes.
   *
   * @throws IllegalArgumentException if the record is malformed, or lacks a field
   */
  public abstract void split(byte[] record, int from, int to);

  public final int slots() {
    return starts.length;
  }

  /** Returns the array that holds every slot. */
  public final byte[] bytes() {
    return bytes;
  }

  public final int start(int slot) {
    return starts[slot];
  }

  public final int end(int slot) {
    return ends[slot];
  }
}
