package io.shmsketch.internal.key;

import io.shmsketch.Key;
import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.text.TextEncoder;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The way in for every key of one sketch. It refuses a key whose form or length the sketch does not
 * take, and turns each other form into the same 64-bit hash, without allocating.
 *
 * <p>A key arrives as a {@code long}, as text, or as a range of a buffer with its {@link
 * KeyAccess}. A structure that needs only the hash calls {@code hash}. One that keeps keys calls
 * {@code view}, which gives the bytes too. A batch calls {@code groups}. Views and groups are
 * borrowed, and the caller closes them.
 */
public abstract class KeyHasher {
  private final KeyType type;
  private final int maxKeyBytes;

  // The lengths accepted. They are both 8 for long keys, so that one check covers type and limit.
  private final int minLength;
  private final int maxLength;

  /** Whether a {@code long} is of the declared type and within the limit. */
  final boolean takesLongs;

  // A thread that often hashes here, and its own view. Finding that in the pool would add a tenth
  // to a short call. Threads write these without order, so a view is checked before it is used.
  private @Nullable Thread regular;
  private @Nullable KeyView regularsView;

  KeyHasher(KeyType type, int maxKeyBytes) {
    this.type = type;
    this.maxKeyBytes = maxKeyBytes;
    this.minLength = type == KeyType.LONG ? Long.BYTES : 0;
    this.maxLength = type == KeyType.LONG ? Math.min(Long.BYTES, maxKeyBytes) : maxKeyBytes;
    this.takesLongs = type != KeyType.TEXT && maxKeyBytes >= Long.BYTES;
  }

  /** Hashes a key, after {@link #requireLongs}. */
  public abstract long hash(long key);

  abstract long hashArray(byte[] bytes, int offset, int length);

  abstract <S> long hashInPlace(S source, long offset, int length, KeyAccess<S> access);

  /**
   * Hashes a string that is its own UTF-8 and leaves that in an array of 64 bytes or more, if this
   * hash has a quick way to. Otherwise it returns 0, and the caller takes the general way.
   */
  long hashIfQuick(String key, byte[] bytes) {
    return 0;
  }

  public final long hash(CharSequence key) {
    try (KeyView view = borrowView()) {
      return fill(view, key).hash();
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // hasArray and arrayOffset are both consulted
  public final <S> long hash(S source, long offset, long length, KeyAccess<S> access) {
    BufferAccess.checkRange(source, offset, length, access);
    int bytes = checkLength(length);
    if (access == BufferAccess.INSTANCE) {
      if (source instanceof byte[] array) {
        return hashArray(array, (int) offset, bytes);
      }
      if (source instanceof ByteBuffer buffer && buffer.hasArray()) {
        return hashArray(buffer.array(), buffer.arrayOffset() + (int) offset, bytes);
      }
    }
    return hashInPlace(source, offset, bytes, access);
  }

  public final long hash(byte[] key) {
    return hashArray(key, 0, checkLength(key.length));
  }

  public final long hash(Key key) {
    try (KeyView view = view(key)) {
      return view.hash();
    }
  }

  /** Hashes a key that was read back from a sketch, and so needs no check. */
  public final long hashStored(byte[] key) {
    return hashArray(key, 0, key.length);
  }

  /** As {@link #hashStored(byte[])}, for a range. */
  public final long hashStored(byte[] bytes, int offset, int length) {
    return hashArray(bytes, offset, length);
  }

  /** Borrows a view of a key's bytes and hash. */
  public final KeyView view(long key) {
    long hash = hash(key);
    return borrowView().set(key, hash);
  }

  /** As {@link #view(long)}, for text. */
  public final KeyView view(CharSequence key) {
    KeyView view = borrowView();
    try {
      return fill(view, key);
    } catch (Throwable e) {
      view.close();
      throw e;
    }
  }

  /** As {@link #view(long)}, for an array. */
  public final KeyView view(byte[] key) {
    return view(key, 0, key.length, BufferAccess.INSTANCE);
  }

  /** As {@link #view(long)}, for a reusable key. */
  public final KeyView view(Key key) {
    int bytes = checkLength(key.length());
    KeyView view = borrowView();
    try {
      key.copyTo(view.reserve(bytes), 0);
      return view.filled(bytes, this);
    } catch (Throwable e) {
      view.close();
      throw e;
    }
  }

  /** As {@link #view(long)}, for a range of any buffer. */
  public final <S> KeyView view(S source, long offset, long length, KeyAccess<S> access) {
    BufferAccess.checkRange(source, offset, length, access);
    int bytes = checkLength(length);
    KeyView view = borrowView();
    try {
      access.copyToByteArray(source, offset, view.reserve(bytes), 0, bytes);
      return view.filled(bytes, this);
    } catch (Throwable e) {
      view.close();
      throw e;
    }
  }

  /** Borrows a cursor over a range of {@code keys}, or refuses them all. */
  public final KeyGroups groups(long[] keys, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, keys.length);
    if (length > 0) {
      requireLongs();
    }
    return KeyGroups.borrow(this, keys, null, offset, offset + length);
  }

  /** Borrows a cursor over {@code keys}. One bad key refuses them all. */
  public final KeyGroups groups(KeyBatch keys) {
    if (!keys.suits(type)) {
      throw wrongForm(type == KeyType.TEXT ? "longs" : "text or bytes of a length other than 8");
    }
    if (maxKeyBytes < Sketch.MAX_KEY_BYTES) { // the batch has checked that limit itself
      for (int i = 0; i < keys.size(); i++) {
        checkLength(keys.length(i));
      }
    }
    return KeyGroups.borrow(this, null, keys, 0, keys.size());
  }

  /** Hashes {@code count} keys from {@code from} into the start of {@code hashes}. */
  void hashEach(long[] keys, int from, int count, long[] hashes) {
    for (int i = 0; i < count; i++) {
      hashes[i] = hash(keys[from + i]);
    }
  }

  final void requireLongs() {
    if (!takesLongs) {
      Checks.keyLength(Long.BYTES, maxKeyBytes);
      throw wrongForm("longs");
    }
  }

  @SuppressWarnings("ReferenceEquality") // Threads are compared on every call.
  private KeyView borrowView() {
    Thread thread = Thread.currentThread();
    KeyView view = regularsView;
    return regular == thread && view != null && view.owner() == thread && view.tryTakeOwn()
        ? view
        : borrowFromPool();
  }

  /**
   * A busy thread takes the regular's place now and then, which is too seldom to slow the others.
   */
  private KeyView borrowFromPool() {
    KeyView view = KeyView.borrow();
    if ((++view.poolLoans == 0 || regular == null) && view.owner() != null) {
      regular = view.owner();
      regularsView = view;
    }
    return view;
  }

  private KeyView fill(KeyView view, CharSequence key) {
    long hash = key instanceof String text ? hashIfQuick(text, view.array()) : 0;
    return hash != 0
        ? view.withLengthAndHash(key.length(), hash)
        : view.filled(encode(key, view), this);
  }

  private int encode(CharSequence key, KeyView into) {
    if (type == KeyType.LONG && !TextEncoder.holdsBytes(key)) {
      throw wrongForm("text");
    }
    return checkLength(into.encode(key, Checks.keyLength(key.length(), maxKeyBytes)));
  }

  private int checkLength(long length) {
    if (length < minLength || length > maxLength) {
      Checks.keyLength(length, maxKeyBytes);
      throw new IllegalArgumentException(
          "the sketch declares long keys, and a key of " + length + " bytes is not a long");
    }
    return (int) length;
  }

  private IllegalArgumentException wrongForm(String form) {
    String declared = type == KeyType.TEXT ? "text" : "long";
    return new IllegalArgumentException("the sketch declares " + declared + " keys, not " + form);
  }
}
