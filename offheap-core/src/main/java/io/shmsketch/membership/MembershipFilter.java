package io.shmsketch.membership;

import io.shmsketch.Key;
import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.handle.AbstractSketch;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.Batches;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.type.Attachment;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** A set that may report a key it does not hold, but never misses one that it does. */
public abstract class MembershipFilter extends AbstractSketch implements KeySink {

  MembershipFilter(Attachment attachment) {
    super(attachment);
  }

  /** Returns false if the key is surely absent, and true if it is probably present. */
  public final boolean mightContain(long key) {
    return containsHash(hasher.hash(key));
  }

  /** As {@link #mightContain(long)}, for text. */
  public final boolean mightContain(CharSequence key) {
    return containsHash(hasher.hash(key));
  }

  /** As {@link #mightContain(long)}, for a reusable key. */
  public final boolean mightContain(Key key) {
    return containsHash(hasher.hash(key));
  }

  /** As {@link #mightContain(long)}, for an array. */
  public final boolean mightContain(byte[] key) {
    return mightContain(key, 0, key.length);
  }

  /** As {@link #mightContain(long)}, for a range of an array. */
  public final boolean mightContain(byte[] key, int offset, int length) {
    return mightContain(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #mightContain(long)}, for a buffer's remaining bytes. */
  public final boolean mightContain(ByteBuffer key) {
    return mightContain(key, key.position(), key.remaining());
  }

  /** As {@link #mightContain(long)}, for an absolute range of a buffer. */
  public final boolean mightContain(ByteBuffer key, int offset, int length) {
    return mightContain(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #mightContain(long)}, for a whole Agrona buffer. */
  public final boolean mightContain(DirectBuffer key) {
    return mightContain(key, 0, key.capacity());
  }

  /** As {@link #mightContain(long)}, for a range of an Agrona buffer. */
  public final boolean mightContain(DirectBuffer key, int offset, int length) {
    return mightContain(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #mightContain(long)}, for a range of any other buffer. */
  public final <S> boolean mightContain(S key, long offset, long length, KeyAccess<S> access) {
    return containsHash(hasher.hash(key, offset, length, access));
  }

  /** Sets {@code answers[i]} to whether {@code keys[i]} might be present. */
  public final void mightContainEach(long[] keys, boolean[] answers) {
    mightContainEach(keys, 0, keys.length, answers);
  }

  /** As {@link #mightContainEach(long[], boolean[])}, for the same range of both arrays. */
  public final void mightContainEach(long[] keys, int offset, int length, boolean[] answers) {
    queryBatch(hasher.groups(keys, offset, length), answers);
  }

  /** As {@link #mightContainEach(long[], boolean[])}, for keys of any type. */
  public final void mightContainEach(KeyBatch keys, boolean[] answers) {
    queryBatch(hasher.groups(keys), answers);
  }

  @Override
  public void addAll(long[] keys, int offset, int length) {
    addBatch(hasher.groups(keys, offset, length), null);
  }

  @Override
  public void addAll(KeyBatch keys) {
    addBatch(hasher.groups(keys), null);
  }

  private void queryBatch(KeyGroups groups, boolean[] answers) {
    try (groups) {
      Checks.covers("answers", answers.length, groups.end());
      memory.requireOpen();
      while (groups.next()) {
        containsGroup(groups, answers);
      }
    }
  }

  final void addBatch(KeyGroups groups, boolean @Nullable [] answers) {
    try (groups) {
      if (answers != null) {
        Checks.covers("answers", answers.length, groups.end());
      }
      while (groups.next()) {
        try {
          beforeUpdate();
        } catch (RuntimeException e) {
          throw Batches.stopped(e, groups.done());
        }
        addGroup(groups, answers);
      }
    }
  }

  /** Adds a group's keys in order. A failure says how many keys of the batch came before it. */
  void addGroup(KeyGroups group, boolean @Nullable [] answers) {
    long[] hashes = group.hashes();
    int i = 0;
    try {
      prefetch(group);
      for (; i < group.size(); i++) {
        boolean added = addHash(hashes[i]);
        if (answers != null) {
          answers[group.start() + i] = added;
        }
      }
    } catch (RuntimeException e) {
      throw Batches.stopped(e, group.done() + i);
    }
  }

  final boolean addOne(long hash) {
    beforeUpdate();
    return addHash(hash);
  }

  /** Returns whether the key was new, or true if the filter cannot tell. */
  abstract boolean addHash(long hash);

  abstract boolean containsHash(long hash);

  /** Starts the group's cache misses, so that they overlap. */
  abstract void prefetch(KeyGroups group);

  void containsGroup(KeyGroups group, boolean[] answers) {
    prefetch(group);
    for (int i = 0; i < group.size(); i++) {
      answers[group.start() + i] = containsHash(group.hashes()[i]);
    }
  }
}
