package io.shmsketch.internal.key;

import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.Sketch;
import java.nio.ByteBuffer;
import java.util.Objects;

/** Turns each form of a key into the same 64 bits, without allocating. */
public abstract class KeyHasher {

  KeyHasher() {}

  public abstract long hash(long key);

  abstract long hashArray(byte[] bytes, int offset, int length);

  abstract <S> long hashInPlace(S source, long offset, int length, KeyAccess<S> access);

  public final long hash(CharSequence key) {
    return KeyView.of(key, Sketch.MAX_KEY_BYTES).hash(this);
  }

  @SuppressWarnings("ByteBufferBackingArray") // hasArray and arrayOffset are both consulted
  public final <S> long hash(S source, long offset, long length, KeyAccess<S> access) {
    int bytes = BufferAccess.checkKey(source, offset, length, access, Sketch.MAX_KEY_BYTES);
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

  /** Hashes a key that was read back from a sketch, and so needs no check. */
  public final long hashStored(byte[] key) {
    return hashArray(key, 0, key.length);
  }

  /** Returns this thread's cursor, set to hash a range of {@code keys}. */
  public final KeyGroups groups(long[] keys, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, keys.length);
    return KeyGroups.open(this, keys, null, offset, offset + length);
  }

  /** Returns this thread's cursor, set to hash {@code keys}. */
  public final KeyGroups groups(KeyBatch keys) {
    return KeyGroups.open(this, null, keys, 0, keys.size());
  }

  /** Hashes {@code count} keys from {@code from} into the start of {@code hashes}. */
  void hashEach(long[] keys, int from, int count, long[] hashes) {
    for (int i = 0; i < count; i++) {
      hashes[i] = hash(keys[from + i]);
    }
  }
}
