package io.shmsketch.membership;

import io.shmsketch.Key;
import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.SketchFullException;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.type.Attachment;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.agrona.DirectBuffer;

/** A filter whose {@code add} tells the first caller, in any process, that a key is new. */
public abstract class DedupFilter extends MembershipFilter {
  DedupFilter(Attachment attachment) {
    super(attachment);
  }

  /**
   * Adds a key. Returns true if it was surely new, and false if it is a repeat or a false positive.
   * Of all callers in all processes, at most one gets true for a key. If that caller is killed
   * before it returns, nobody does.
   *
   * @throws SketchFullException if the filter is full; nothing changes
   */
  public final boolean add(long key) {
    return addOne(hasher.hash(key));
  }

  /** As {@link #add(long)}, for text. */
  public final boolean add(CharSequence key) {
    return addOne(hasher.hash(key));
  }

  /** As {@link #add(long)}, for a reusable key. */
  public final boolean add(Key key) {
    return addOne(hasher.hash(key));
  }

  /** As {@link #add(long)}, for an array. */
  public final boolean add(byte[] key) {
    return add(key, 0, key.length);
  }

  /** As {@link #add(long)}, for a range of an array. */
  public final boolean add(byte[] key, int offset, int length) {
    return add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a buffer's remaining bytes. */
  public final boolean add(ByteBuffer key) {
    return add(key, key.position(), key.remaining());
  }

  /** As {@link #add(long)}, for an absolute range of a buffer. */
  public final boolean add(ByteBuffer key, int offset, int length) {
    return add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a whole Agrona buffer. */
  public final boolean add(DirectBuffer key) {
    return add(key, 0, key.capacity());
  }

  /** As {@link #add(long)}, for a range of an Agrona buffer. */
  public final boolean add(DirectBuffer key, int offset, int length) {
    return add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a range of any other buffer. */
  public final <S> boolean add(S key, long offset, long length, KeyAccess<S> access) {
    return addOne(hasher.hash(key, offset, length, access));
  }

  /**
   * Adds each key in order, and sets {@code answers[i]} to what {@link #add(long)} would return.
   */
  public final void addEach(long[] keys, boolean[] answers) {
    addEach(keys, 0, keys.length, answers);
  }

  /** As {@link #addEach(long[], boolean[])}, for the same range of both arrays. */
  public final void addEach(long[] keys, int offset, int length, boolean[] answers) {
    Objects.requireNonNull(answers, "answers");
    addBatch(hasher.groups(keys, offset, length), answers);
  }

  /** As {@link #addEach(long[], boolean[])}, for keys of any type. */
  public final void addEach(KeyBatch keys, boolean[] answers) {
    Objects.requireNonNull(answers, "answers");
    addBatch(hasher.groups(keys), answers);
  }
}
