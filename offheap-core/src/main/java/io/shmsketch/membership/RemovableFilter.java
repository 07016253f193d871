package io.shmsketch.membership;

import io.shmsketch.Key;
import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.internal.key.Batches;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.type.Attachment;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;

/**
 * A filter that can forget. It holds a multiset: a key added twice must be removed twice.
 *
 * <p><b>Remove only keys that you added.</b> A key that was never added may be a false positive, in
 * which case it shares its cells with real keys, and removing it makes the filter miss them. For
 * the same reason, never retry a remove that a kill may have cut short. There is no add-if-absent:
 * a key skipped as a false positive would later be removed without having been added.
 */
public abstract class RemovableFilter extends MembershipFilter {
  RemovableFilter(Attachment attachment) {
    super(attachment);
  }

  /**
   * Adds one copy of a key.
   *
   * @throws UpdateRefusedException if the filter has no room for it; nothing is lost
   */
  public final void add(long key) {
    addOne(hasher.hash(key));
  }

  /** As {@link #add(long)}, for text. */
  public final void add(CharSequence key) {
    addOne(hasher.hash(key));
  }

  /** As {@link #add(long)}, for a reusable key. */
  public final void add(Key key) {
    addOne(hasher.hash(key));
  }

  /** As {@link #add(long)}, for an array. */
  public final void add(byte[] key) {
    add(key, 0, key.length);
  }

  /** As {@link #add(long)}, for a range of an array. */
  public final void add(byte[] key, int offset, int length) {
    add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a buffer's remaining bytes. */
  public final void add(ByteBuffer key) {
    add(key, key.position(), key.remaining());
  }

  /** As {@link #add(long)}, for an absolute range of a buffer. */
  public final void add(ByteBuffer key, int offset, int length) {
    add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a whole Agrona buffer. */
  public final void add(DirectBuffer key) {
    add(key, 0, key.capacity());
  }

  /** As {@link #add(long)}, for a range of an Agrona buffer. */
  public final void add(DirectBuffer key, int offset, int length) {
    add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a range of any other buffer. */
  public final <S> void add(S key, long offset, long length, KeyAccess<S> access) {
    addOne(hasher.hash(key, offset, length, access));
  }

  /**
   * Removes one copy of a key. Returns false, having changed nothing, if the key is surely absent,
   * or if it is stuck in a {@link CountingBloomFilter}.
   */
  public final boolean remove(long key) {
    return removeOne(hasher.hash(key));
  }

  /** As {@link #remove(long)}, for text. */
  public final boolean remove(CharSequence key) {
    return removeOne(hasher.hash(key));
  }

  /** As {@link #remove(long)}, for a reusable key. */
  public final boolean remove(Key key) {
    return removeOne(hasher.hash(key));
  }

  /** As {@link #remove(long)}, for an array. */
  public final boolean remove(byte[] key) {
    return remove(key, 0, key.length);
  }

  /** As {@link #remove(long)}, for a range of an array. */
  public final boolean remove(byte[] key, int offset, int length) {
    return remove(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #remove(long)}, for a buffer's remaining bytes. */
  public final boolean remove(ByteBuffer key) {
    return remove(key, key.position(), key.remaining());
  }

  /** As {@link #remove(long)}, for an absolute range of a buffer. */
  public final boolean remove(ByteBuffer key, int offset, int length) {
    return remove(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #remove(long)}, for a whole Agrona buffer. */
  public final boolean remove(DirectBuffer key) {
    return remove(key, 0, key.capacity());
  }

  /** As {@link #remove(long)}, for a range of an Agrona buffer. */
  public final boolean remove(DirectBuffer key, int offset, int length) {
    return remove(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #remove(long)}, for a range of any other buffer. */
  public final <S> boolean remove(S key, long offset, long length, KeyAccess<S> access) {
    return removeOne(hasher.hash(key, offset, length, access));
  }

  /**
   * Returns an upper bound on the copies of a key. In a counting Bloom filter, {@link
   * CountingBloomFilter#STUCK} means 15 or more.
   */
  public final int approximateCount(long key) {
    return countHash(hasher.hash(key));
  }

  /** As {@link #approximateCount(long)}, for text. */
  public final int approximateCount(CharSequence key) {
    return countHash(hasher.hash(key));
  }

  /** As {@link #approximateCount(long)}, for a reusable key. */
  public final int approximateCount(Key key) {
    return countHash(hasher.hash(key));
  }

  /** As {@link #approximateCount(long)}, for an array. */
  public final int approximateCount(byte[] key) {
    return approximateCount(key, 0, key.length);
  }

  /** As {@link #approximateCount(long)}, for a range of an array. */
  public final int approximateCount(byte[] key, int offset, int length) {
    return approximateCount(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #approximateCount(long)}, for a buffer's remaining bytes. */
  public final int approximateCount(ByteBuffer key) {
    return approximateCount(key, key.position(), key.remaining());
  }

  /** As {@link #approximateCount(long)}, for an absolute range of a buffer. */
  public final int approximateCount(ByteBuffer key, int offset, int length) {
    return approximateCount(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #approximateCount(long)}, for a whole Agrona buffer. */
  public final int approximateCount(DirectBuffer key) {
    return approximateCount(key, 0, key.capacity());
  }

  /** As {@link #approximateCount(long)}, for a range of an Agrona buffer. */
  public final int approximateCount(DirectBuffer key, int offset, int length) {
    return approximateCount(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #approximateCount(long)}, for a range of any other buffer. */
  public final <S> int approximateCount(S key, long offset, long length, KeyAccess<S> access) {
    return countHash(hasher.hash(key, offset, length, access));
  }

  /** Removes each key in order, and returns how many were removed. Not atomic. */
  public final int removeAll(long[] keys) {
    return removeAll(keys, 0, keys.length);
  }

  /** As {@link #removeAll(long[])}, for a range. */
  public final int removeAll(long[] keys, int offset, int length) {
    return removeBatch(hasher.groups(keys, offset, length));
  }

  /** As {@link #removeAll(long[])}, for keys of any type. */
  public final int removeAll(KeyBatch keys) {
    return removeBatch(hasher.groups(keys));
  }

  private boolean removeOne(long hash) {
    beforeUpdate();
    return removeHash(hash);
  }

  private int removeBatch(KeyGroups groups) {
    int done = 0;
    try (groups) {
      int removed = 0;
      while (groups.next()) {
        beforeUpdate();
        prefetch(groups);
        for (int i = 0; i < groups.size(); i++, done++) {
          removed += removeHash(groups.hashes()[i]) ? 1 : 0;
        }
      }
      return removed;
    } catch (RuntimeException e) {
      throw Batches.stopped(e, done);
    }
  }

  abstract int countHash(long hash);

  abstract boolean removeHash(long hash);
}
