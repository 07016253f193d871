package io.shmsketch;

/**
 * The form of key that a sketch declares. The number 123 and the text "123" are different keys, so
 * programs that share a sketch must agree on one form. A sketch that declares one refuses the other
 * with {@link IllegalArgumentException}, in updates and queries alike, and changes nothing.
 */
public enum KeyType {
  /** The sketch takes every form, and the command asks how to read a line. */
  UNDECLARED,
  /** A key is text or raw bytes, and never a {@code long}. The command takes a line's bytes. */
  TEXT,
  /**
   * A key is a {@code long} or exactly its 8 little-endian bytes, and never text. The command reads
   * a line as a decimal number.
   */
  LONG
}
