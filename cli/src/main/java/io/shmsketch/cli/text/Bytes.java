package io.shmsketch.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Works on a range of a byte array, so that a line need not become a string. The loops that see
 * every byte of the input take eight bytes at a time.
 */
public final class Bytes {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long GOLDEN = 0x9E37_79B9_7F4A_7C15L;

  /** A word in which each byte is 1. */
  public static final long ONES = 0x0101_0101_0101_0101L;

  /** The top bit of each byte of a word, which is set in no ASCII character. */
  public static final long TOP_BITS = ONES << 7;

  private Bytes() {}

  /** Returns eight bytes, with the first as the lowest. */
  public static long word(byte[] bytes, int at) {
    return (long) WORDS.get(bytes, at);
  }

  public static void putWord(byte[] bytes, int at, long word) {
    WORDS.set(bytes, at, word);
  }

  /** Returns the top bit of each byte of a word that equals {@code c}. */
  public static long matches(long word, int c) {
    long difference = word ^ (c * ONES);
    return ~(((difference & ~TOP_BITS) + ~TOP_BITS) | difference) & TOP_BITS;
  }

  /** Returns the place in its word of the first byte that {@link #matches} found. */
  public static int first(long matches) {
    return Long.numberOfTrailingZeros(matches) >>> 3;
  }

  /** Returns the index of the first ASCII {@code c} in the range, or {@code to}. */
  public static int indexOf(int c, byte[] bytes, int from, int to) {
    int at = from;
    for (; at < to && at <= bytes.length - Long.BYTES; at += Long.BYTES) {
      long found = matches(word(bytes, at), c);
      if (found != 0) {
        return Math.min(to, at + first(found));
      }
    }
    while (at < to && bytes[at] != c) {
      at++;
    }
    return Math.min(to, at);
  }

  /** Returns the index of the last {@code c} in the range, or -1. */
  public static int lastIndexOf(char c, byte[] bytes, int from, int to) {
    int at = to - 1;
    while (at >= from && bytes[at] != c) {
      at--;
    }
    return at < from ? -1 : at;
  }

  /** Returns the end of the range without its trailing spaces and tabs. */
  public static int endOfText(byte[] bytes, int from, int to) {
    int at = to;
    while (at > from && (bytes[at - 1] == ' ' || bytes[at - 1] == '\t')) {
      at--;
    }
    return at;
  }

  public static boolean isDigit(byte c) {
    return c >= '0' && c <= '9';
  }

  public static String text(byte[] bytes, int from, int to) {
    return new String(bytes, from, to - from, UTF_8);
  }

  /** Compares two ranges. For short ones this is several times faster than the JDK's method. */
  public static boolean equal(byte[] a, int aFrom, byte[] b, int bFrom, int length) {
    int at = 0;
    for (; at < length - Long.BYTES; at += Long.BYTES) {
      if (word(a, aFrom + at) != word(b, bFrom + at)) {
        return false;
      }
    }
    return lastWord(a, aFrom + at, length - at) == lastWord(b, bFrom + at, length - at);
  }

  /** Returns a quick hash for use inside this process. Sketches hash their keys themselves. */
  public static long hash(long seed, byte[] bytes, int from, int to) {
    long hash = (seed + to - from) * GOLDEN;
    int at = from;
    for (; at < to - Long.BYTES; at += Long.BYTES) {
      hash = mix(hash ^ word(bytes, at));
    }
    return mix(hash ^ lastWord(bytes, at, to - at)) * GOLDEN;
  }

  /** As {@link #hash(long, byte[], int, int)}, for one word. */
  public static long hash(long seed, long word) {
    return mix((seed * GOLDEN) ^ word) * GOLDEN;
  }

  /** Returns up to eight bytes, with zeros for the rest of the word. */
  public static long lastWord(byte[] bytes, int from, int length) {
    if (length > 0 && from <= bytes.length - Long.BYTES) {
      return word(bytes, from) & (-1L >>> -(Byte.SIZE * length));
    }
    long word = 0;
    for (int at = from + length - 1; at >= from; at--) {
      word = word << Byte.SIZE | Byte.toUnsignedInt(bytes[at]);
    }
    return word;
  }

  private static long mix(long value) {
    return (value * GOLDEN) ^ Math.multiplyHigh(value, GOLDEN);
  }
}
