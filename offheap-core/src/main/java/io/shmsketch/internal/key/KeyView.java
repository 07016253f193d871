package io.shmsketch.internal.key;

import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.internal.check.Checks;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.agrona.BitUtil;

/**
 * The bytes of one key, whatever form it came in. Each thread has one view, valid until that thread
 * next passes a key to any sketch. Its array grows to the longest key seen and is then reused.
 */
public final class KeyView {
  private static final ThreadLocal<KeyView> LOCAL = ThreadLocal.withInitial(KeyView::new);
  private static final ThreadLocal<KeyView> SECONDARY = ThreadLocal.withInitial(KeyView::new);
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final TextEncoder encoder = new TextEncoder();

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
    int chars = Checks.keyLength(key.length(), limit);
    byte[] room = view.reserve(chars * TextEncoder.MAX_BYTES_PER_CHAR);
    view.length = Checks.keyLength(view.encoder.encode(key, chars, room), limit);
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
}
