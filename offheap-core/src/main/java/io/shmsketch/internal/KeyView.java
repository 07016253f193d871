package io.shmsketch.internal;

import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of one key, whatever form it came in. Each thread has one view, valid until that thread
 * next passes a key to any sketch. Its array grows to the longest key seen and is then reused.
 */
public final class KeyView {
  private static final ThreadLocal<KeyView> LOCAL = ThreadLocal.withInitial(KeyView::new);
  private static final ThreadLocal<KeyView> SECONDARY = ThreadLocal.withInitial(KeyView::new);
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int MAX_BYTES_PER_CHAR = 3;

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

  private byte[] bytes = new byte[256];
  private int length;

  private KeyView() {}

  public static KeyView of(long key, int limit) {
    KeyView view = LOCAL.get();
    view.length = Checks.keyLength(Long.BYTES, limit);
    WORDS.set(view.bytes, 0, key);
    return view;
  }

  public static KeyView of(CharSequence key, int limit) {
    KeyView view = LOCAL.get();
    view.length = Checks.keyLength(view.encode(key, Checks.keyLength(key.length(), limit)), limit);
    return view;
  }

  public static <S> KeyView of(S source, long offset, long length, KeyAccess<S> access, int limit) {
    KeyView view = LOCAL.get();
    view.length = BufferAccess.checkKey(source, offset, length, access, limit);
    access.copyToByteArray(source, offset, view.reserve(view.length), 0, view.length);
    return view;
  }

  public static KeyView of(KeyBatch keys, int index, int limit) {
    return of(keys.array(), keys.offset(index), keys.length(index), BufferAccess.INSTANCE, limit);
  }

  /** Returns this thread's second view, for a stored key, with room in its {@link #array}. */
  public static KeyView secondary(int room) {
    KeyView view = SECONDARY.get();
    view.reserve(room);
    return view;
  }

  /** Declares how much of the {@link #array} has been filled. */
  public KeyView resize(int filled) {
    length = filled;
    return this;
  }

  public int length() {
    return length;
  }

  /** Returns the array whose first {@link #length} bytes are the key. */
  public byte[] array() {
    return bytes;
  }

  /** Returns the 8 bytes from an offset inside the key, little-endian, with zeros past its end. */
  public long wordAt(int offset) {
    long word = (long) WORDS.get(bytes, offset);
    int left = length - offset;
    return left >= Long.BYTES ? word : word & ~(-1L << (left * Byte.SIZE));
  }

  public long asLong() {
    return asLong(bytes, length);
  }

  /** Returns the {@code long} that is the key in the first {@code length} bytes of an array. */
  public static long asLong(byte[] key, int length) {
    if (length != Long.BYTES) {
      throw new IllegalArgumentException("a key of " + length + " bytes is not a long");
    }
    return (long) WORDS.get(key, 0);
  }

  public long hash(KeyHasher hasher) {
    return hasher.hashArray(bytes, 0, length);
  }

  /** Makes room for a key and for a whole word read at its end. */
  private byte[] reserve(int size) {
    if (bytes.length < size + Long.BYTES) {
      bytes = Arrays.copyOf(bytes, BitUtil.findNextPositivePowerOfTwo(size + Long.BYTES));
    }
    return bytes;
  }

  private int encode(CharSequence key, int chars) {
    byte[] out = reserve(chars);
    int seen = 0;
    if (key instanceof String text) { // its own loop, so that charAt is bound statically
      for (int i = 0; i < chars; i++) {
        char c = text.charAt(i);
        out[i] = (byte) c;
        seen |= c;
      }
      if (seen < 0x80) {
        return chars;
      }
    }
    return key instanceof String || !HOLDS_BYTES.get(key.getClass())
        ? encodeAny(key, chars)
        : copyBytes(key, chars);
  }

  private int copyBytes(CharSequence key, int chars) {
    for (int i = 0; i < chars; i++) {
      bytes[i] = (byte) key.charAt(i);
    }
    return chars;
  }

  private static boolean isChronicleBytes(@Nullable Class<?> type) {
    return type != null
        && (type.getName().equals("net.openhft.chronicle.bytes.BytesStore")
            || isChronicleBytes(type.getSuperclass())
            || Arrays.stream(type.getInterfaces()).anyMatch(KeyView::isChronicleBytes));
  }

  /** Gives the bytes of {@code String.getBytes(UTF_8)}, which has '?' for a lone surrogate. */
  private int encodeAny(CharSequence key, int chars) {
    byte[] out = reserve(chars * MAX_BYTES_PER_CHAR);
    int size = 0;
    for (int i = 0; i < chars; i++) {
      char c = key.charAt(i);
      if (c < 0x80) {
        out[size++] = (byte) c;
      } else if (c < 0x800) {
        out[size++] = (byte) (0xC0 | (c >>> 6));
        out[size++] = continuation(c);
      } else if (!Character.isSurrogate(c)) {
        out[size++] = (byte) (0xE0 | (c >>> 12));
        out[size++] = continuation(c >>> 6);
        out[size++] = continuation(c);
      } else if (i + 1 < chars && Character.isSurrogatePair(c, key.charAt(i + 1))) {
        int point = Character.toCodePoint(c, key.charAt(++i));
        out[size++] = (byte) (0xF0 | (point >>> 18));
        out[size++] = continuation(point >>> 12);
        out[size++] = continuation(point >>> 6);
        out[size++] = continuation(point);
      } else {
        out[size++] = '?';
      }
    }
    return size;
  }

  private static byte continuation(int bits) {
    return (byte) (0x80 | (bits & 0x3F));
  }
}
