package io.shmsketch.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.cli.text.Escapes;

/**
 * Spells keys as {@link Escapes#escape} does, but without making strings. A character is spelled
 * the same wherever it stands, so this remembers the spellings of those that it has met.
 */
final class KeySpeller {
  private static final int PLACE_BITS = 13;
  private static final int MAX_CHARACTER_BYTES = 4;

  /** Each is the bytes of a character with a 1 before them, or 0 if the place is free. */
  private final long[] characters = new long[1 << PLACE_BITS];

  private final byte[][] spellings = new byte[characters.length][];

  void append(byte[] key, int offset, int length, Output out) {
    if (length == 0 || key[offset] == ' ') { // A blank key has a spelling of its own.
      out.text(Escapes.escape(key, offset, length));
      return;
    }
    int end = offset + length;
    int copied = offset;
    for (int at = offset, next; at < end; at = next) {
      next = at + 1;
      while (next < end && next - at < MAX_CHARACTER_BYTES && isContinuation(key[next])) {
        next++;
      }
      byte[] spelling = spell(key, at, next);
      if (spelling.length != next - at) { // Every escape is longer than what it stands for.
        out.bytes(key, copied, at - copied).bytes(spelling, 0, spelling.length);
        copied = next;
      }
    }
    out.bytes(key, copied, end - copied);
  }

  private static boolean isContinuation(byte b) {
    return (b & 0xC0) == 0x80;
  }

  private byte[] spell(byte[] key, int from, int to) {
    long character = 1;
    for (int at = from; at < to; at++) {
      character = character << Byte.SIZE | Byte.toUnsignedInt(key[at]);
    }
    int place = (int) ((character * 0x9E37_79B9_7F4A_7C15L) >>> -PLACE_BITS);
    if (characters[place] != character) {
      boolean space = to - from == 1 && key[from] == ' '; // Alone, it would be a blank key.
      spellings[place] = (space ? " " : Escapes.escape(key, from, to - from)).getBytes(UTF_8);
      characters[place] = character;
    }
    return spellings[place];
  }
}
