package io.shmsketch.cli.input;

import io.shmsketch.KeyBatch;

/** Says where the keys of a {@link Batch} lie in one array, which spares most of them a copy. */
public final class KeyRanges {
  // A Batch fills in these fields.
  final int[] starts;
  final int[] ends;
  byte[] bytes = {};
  int size;

  KeyRanges(int capacity) {
    this.starts = new int[capacity];
    this.ends = new int[capacity];
  }

  public int size() {
    return size;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int start(int index) {
    return starts[index];
  }

  public int end(int index) {
    return ends[index];
  }

  /** Appends one key to a sketch's batch. */
  void copy(int index, KeyBatch into) {
    into.add(bytes, starts[index], ends[index] - starts[index]);
  }

  /** Makes these the first {@code count} keys of a sketch's batch. */
  void pointInto(KeyBatch keys, int count) {
    bytes = keys.array();
    size = count;
    for (int i = 0; i < count; i++) {
      starts[i] = keys.offset(i);
      ends[i] = starts[i] + keys.length(i);
    }
  }
}
