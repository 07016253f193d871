package io.shmsketch.cli.input;

import io.shmsketch.KeyBatch;

/**
 * Some records of one input as they were written, each with the number of its line.
 *
 * <p>They are kept unparsed because their meaning depends on the sketch, which another process may
 * replace between the moment that a record is read and the moment that it is applied.
 */
public final class Records {
  private static final int MAX_BYTES = 1 << 20;

  private final long[] lineNumbers;
  private KeyBatch texts = new KeyBatch();
  private int bytes;
  private int longest;

  public Records(int capacity) {
    this.lineNumbers = new long[capacity];
  }

  void add(byte[] source, int offset, int length, long lineNumber) {
    lineNumbers[size()] = lineNumber;
    texts.add(source, offset, length);
    bytes += length;
    longest = Math.max(longest, length);
  }

  /** Returns the bytes of the records, without their line ends. */
  public KeyBatch texts() {
    return texts;
  }

  public long lineNumber(int index) {
    return lineNumbers[index];
  }

  public int size() {
    return texts.size();
  }

  public boolean isFull() {
    return size() == lineNumbers.length || bytes >= MAX_BYTES;
  }

  int capacity() {
    return lineNumbers.length;
  }

  int longest() {
    return longest;
  }

  /** Drops the first {@code count} records, and moves any others to the front. */
  public void removeFirst(int count) {
    KeyBatch old = texts;
    bytes = 0;
    longest = 0;
    if (count == old.size()) {
      old.clear();
      return;
    }
    texts = new KeyBatch();
    for (int i = count; i < old.size(); i++) {
      add(old.array(), old.offset(i), old.length(i), lineNumbers[i]);
    }
  }
}
