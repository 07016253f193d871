package io.shmsketch.internal.text;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Turns text into UTF-8 without allocating. For a short key, setting up the JDK's encoder takes
 * longer than all of this.
 *
 * <p>A lone surrogate has no UTF-8 form, and is refused. {@code String.getBytes} would put a
 * question mark in its place, and so make different keys equal.
 */
public final class TextEncoder {
  public static final int MAX_BYTES_PER_CHAR = 3;

  private static final long HIGH_BITS = 0x8080_8080_8080_8080L;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /**
   * Chronicle's Bytes is a CharSequence with a char for each byte, which must not be encoded again.
   */
  private static final ClassValue<Boolean> HOLDS_BYTES =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return isChronicleBytes(type);
        }
      };

  private TextEncoder() {}

  /** Returns whether a sequence is raw bytes, and not text. */
  public static boolean holdsBytes(CharSequence sequence) {
    return !(sequence instanceof String) && HOLDS_BYTES.get(sequence.getClass());
  }

  /**
   * Encodes {@code length} chars into an array that has room for the worst case from {@code start},
   * and returns the number of bytes.
   */
  public static int encode(CharSequence text, int length, byte[] target, int start) {
    return text instanceof String string && copyAscii(string, target, start)
        ? length
        : encodeAny(text, length, target, start);
  }

  /**
   * Copies a string of at least 8 chars that is all ASCII, which is its own UTF-8, or else returns
   * false.
   */
  private static boolean copyAscii(String text, byte[] target, int start) {
    int length = text.length();
    return length >= Long.BYTES
        && copyLatin1(text, target, start)
        && isAscii(target, start, start + length);
  }

  /** Copies a string whose chars all fit a byte, or else returns false. */
  @SuppressWarnings("deprecation") // it keeps the low byte of each char, which is checked here
  public static boolean copyLatin1(String text, byte[] target, int start) {
    int length = text.length();
    // The JVM stores most strings with a byte for each char. The compiler gives those a loop of
    // their own, sees that it can find no high bits, and drops it. The copy is then one of memory.
    int highBits = 0;
    for (int i = 0; i < length; i++) {
      highBits |= text.charAt(i) >> Byte.SIZE;
    }
    if (highBits != 0) {
      return false;
    }
    text.getBytes(0, length, target, start);
    return true;
  }

  /**
   * Tests at least 8 bytes, by words that may overlap. Up to 32 bytes need no loop, which would
   * cost more to start than the test itself.
   */
  private static boolean isAscii(byte[] bytes, int start, int end) {
    long bits = wordAt(bytes, start) | wordAt(bytes, end - 8);
    if (end - start > 16) {
      bits |= wordAt(bytes, start + 8) | wordAt(bytes, end - 16);
      for (int at = start + 16; at < end - 16; at += 8) {
        bits |= wordAt(bytes, at);
      }
    }
    return isAscii(bits);
  }

  /** Returns whether all the bytes of a word are ASCII. */
  public static boolean isAscii(long word) {
    return (word & HIGH_BITS) == 0;
  }

  public static long wordAt(byte[] bytes, int offset) {
    return (long) WORDS.get(bytes, offset);
  }

  private static int encodeAny(CharSequence text, int length, byte[] target, int start) {
    int highestSingle = holdsBytes(text) ? 0xFF : 0x7F;
    int at = start;
    for (int i = 0; i < length; i++) {
      int c = text instanceof String string ? string.charAt(i) : text.charAt(i);
      if (c <= highestSingle) {
        target[at++] = (byte) c;
        continue;
      }
      if (c < 0x800) {
        target[at++] = (byte) (0xC0 | c >> 6);
      } else {
        if (Character.isSurrogate((char) c)) {
          c = pairAt(text, i++, length);
          target[at++] = (byte) (0xF0 | c >> 18);
          target[at++] = continuation(c >> 12);
        } else {
          target[at++] = (byte) (0xE0 | c >> 12);
        }
        target[at++] = continuation(c >> 6);
      }
      target[at++] = continuation(c);
    }
    return at - start;
  }

  private static byte continuation(int bits) {
    return (byte) (0x80 | (bits & 0x3F));
  }

  private static int pairAt(CharSequence text, int index, int length) {
    int codePoint = index + 1 < length ? Character.codePointAt(text, index) : 0;
    if (!Character.isSupplementaryCodePoint(codePoint)) {
      throw new IllegalArgumentException(
          "the key has a lone surrogate at index " + index + ", so it is not valid text");
    }
    return codePoint;
  }

  private static boolean isChronicleBytes(@Nullable Class<?> type) {
    return type != null
        && (type.getName().equals("net.openhft.chronicle.bytes.BytesStore")
            || isChronicleBytes(type.getSuperclass())
            || Arrays.stream(type.getInterfaces()).anyMatch(TextEncoder::isChronicleBytes));
  }
}
