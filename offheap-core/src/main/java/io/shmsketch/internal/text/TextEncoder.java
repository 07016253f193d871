package io.shmsketch.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetEncoder;
import java.util.Arrays;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Turns text into UTF-8 without allocating. Not thread-safe.
 *
 * <p>A lone surrogate has no UTF-8 form, and is refused. {@code String.getBytes} would put a
 * question mark in its place, and so make different keys equal.
 */
public final class TextEncoder {
  public static final int MAX_BYTES_PER_CHAR = 3;

  /** Up to this length, copying ASCII takes less time than starting the encoder. */
  private static final int SHORT = 32;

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

  private final CharsetEncoder encoder = UTF_8.newEncoder();
  private CharBuffer in = CharBuffer.allocate(128);
  private ByteBuffer out = ByteBuffer.allocate(0);

  /** Returns whether a sequence is raw bytes, and not text. */
  public static boolean holdsBytes(CharSequence sequence) {
    return !(sequence instanceof String) && HOLDS_BYTES.get(sequence.getClass());
  }

  /**
   * Encodes {@code length} chars into an array that has room for the worst case from {@code start},
   * and returns the number of bytes.
   */
  public int encode(CharSequence text, int length, byte[] target, int start) {
    return length <= SHORT && text instanceof String string && copyAscii(string, target, start)
        ? length
        : encodeAny(text, length, target, start);
  }

  private static boolean copyAscii(String text, byte[] target, int start) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c >= 0x80) {
        return false;
      }
      target[start + i] = (byte) c;
    }
    return true;
  }

  @SuppressWarnings("ByteBufferBackingArray") // it wraps a whole array
  private int encodeAny(CharSequence text, int length, byte[] target, int start) {
    if (in.capacity() < length) {
      in = CharBuffer.allocate(BitUtil.findNextPositivePowerOfTwo(length));
    }
    char[] chars = in.array();
    if (text instanceof String string) {
      string.getChars(0, length, chars, 0);
    } else if (holdsBytes(text)) {
      for (int i = 0; i < length; i++) {
        target[start + i] = (byte) text.charAt(i);
      }
      return length;
    } else {
      for (int i = 0; i < length; i++) {
        chars[i] = text.charAt(i);
      }
    }

    if (out.array() != target) {
      out = ByteBuffer.wrap(target);
    }
    if (encoder
        .reset()
        .encode(in.clear().limit(length), out.clear().position(start), true)
        .isError()) {
      throw new IllegalArgumentException(
          "the key has a lone surrogate at index " + in.position() + ", so it is not valid text");
    }
    return out.position() - start;
  }

  private static boolean isChronicleBytes(@Nullable Class<?> type) {
    return type != null
        && (type.getName().equals("net.openhft.chronicle.bytes.BytesStore")
            || isChronicleBytes(type.getSuperclass())
            || Arrays.stream(type.getInterfaces()).anyMatch(TextEncoder::isChronicleBytes));
  }
}
