package io.shmsketch;

/** How a sketch's keys are written as lines of text. It does not restrict the Java API. */
public enum KeyType {
  /** The sketch does not say, so the command asks. */
  UNDECLARED,
  /** A line is the key that is its UTF-8 bytes. */
  TEXT,
  /** A line is a decimal {@code long}. */
  LONG
}
