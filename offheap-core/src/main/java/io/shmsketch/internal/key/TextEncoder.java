package io.shmsketch.internal.key;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CodingErrorAction;
import java.util.Arrays;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Turns text into the bytes of {@code String.getBytes(UTF_8)}, without allocating. Not thread-safe.
 */
final class TextEncoder {
  static final int MAX_BYTES_PER_CHAR = 3;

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

  private final CharsetEncoder encoder =
      UTF_8.newEncoder().onMalformedInput(CodingErrorAction.REPLACE);
  private CharBuffer in = CharBuffer.allocate(128);
  private ByteBuffer out = ByteBuffer.allocate(0);

  /**
   * Encodes into the start of an array that has room for the worst case, and returns the length.
   */
  int encode(CharSequence text, int length, byte[] target) {
    return length <= SHORT && text instanceof String string && copyAscii(string, target)
        ? length
        : encodeAny(text, length, target);
  }

  private static boolean copyAscii(String text, byte[] target) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c >= 0x80) {
        return false;
      }
      target[i] = (byte) c;
    }
    return true;
  }

  @SuppressWarnings("ByteBufferBackingArray") // it wraps a whole array
  private int encodeAny(CharSequence text, int length, byte[] target) {

    if (in.capacity() < length) {
      in = CharBuffer.allocate(BitUtil.findNextPositivePowerOfTwo(length));
    }
    char[] chars = in.array();
    if (text instanceof String string) {
      string.getChars(0, length, chars, 0);
    } else if (HOLDS_BYTES.get(text.getClass())) {
      for (int i = 0; i < length; i++) {
        target[i] = (byte) text.charAt(i);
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
    encoder.reset().encode(in.clear().limit(length), out.clear(), true);
    return out.position();
  }

  private static boolean isChronicleBytes(@Nullable Class<?> type) {
    return type != null
        && (type.getName().equals("net.openhft.chronicle.bytes.BytesStore")
            || isChronicleBytes(type.getSuperclass())
            || Arrays.stream(type.getInterfaces()).anyMatch(TextEncoder::isChronicleBytes));
  }
}
