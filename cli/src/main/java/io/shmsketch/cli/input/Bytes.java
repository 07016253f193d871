package io.shmsketch.cli.input;

/** Searches in a range of a byte array, so that a line need not become a string. */
final class Bytes {
  private Bytes() {}

  /** Returns the end of the range without its trailing spaces and tabs. */
  static int endOfText(byte[] bytes, int from, int to) {
    int at = to;
    while (at > from && (bytes[at - 1] == ' ' || bytes[at - 1] == '\t')) {
      at--;
    }
    return at;
  }

  /** Returns the index of the last {@code c} in the range, or -1. */
  static int lastIndexOf(char c, byte[] bytes, int from, int to) {
    int at = to - 1;
    while (at >= from && bytes[at] != c) {
      at--;
    }
    return at < from ? -1 : at;
  }
}
