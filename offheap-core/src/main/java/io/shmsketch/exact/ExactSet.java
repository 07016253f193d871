package io.shmsketch.exact;

import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.EpochClock;

/**
 * A set of keys with no false positives, whose {@code add} tells the first caller, in any process,
 * that a key is new.
 *
 * <p>Without a TTL it grows inside its file. With one, a key lives for the TTL from the add that
 * returned true, to the millisecond, and its space is then reused with no background thread.
 */
public final class ExactSet extends ExactTable implements KeySink {
  private static final Step<Object> ADD = (set, key, none, i) -> set.counts.add(key);
  private static final Step<boolean[]> ADD_AND_ANSWER =
      (set, key, answers, i) -> answer(answers, i, set.counts.add(key));
  private static final Step<boolean[]> CONTAINS =
      (set, key, answers, i) -> answer(answers, i, set.counts.contains(key));

  ExactSet(Attachment attachment, TableSize size, EpochClock clock) {
    super(attachment, size, clock);
  }

  /**
   * Returns the spec of a set that grows as needed. It starts with room for {@code capacity} keys
   * of 24 bytes, and takes keys of up to 1,024.
   */
  public static SketchSpec<ExactSet> spec(long capacity) {
    return spec(capacity, TableSize.GROWING_MAX_KEY_BYTES);
  }

  /** As {@link #spec(long)}, with another limit on a key's length, of at most 16,384 bytes. */
  public static SketchSpec<ExactSet> spec(long capacity, int maxKeyBytes) {
    return Spec.withRandomSeed(new ExactSetLayout(new TableSize(capacity, 0, maxKeyBytes)));
  }

  /**
   * Returns the spec of a set of fixed size whose keys expire. It takes at least {@code capacity}
   * new keys, of up to 64 bytes, in any stretch of {@code ttl}. A key that is removed and added
   * again counts twice. The TTL is a whole number of milliseconds.
   */
  public static SketchSpec<ExactSet> spec(long capacity, Duration ttl) {
    return spec(capacity, ttl, Checks.DEFAULT_MAX_KEY_BYTES);
  }

  /**
   * As {@link #spec(long, Duration)}, with another limit on a key's length, of at most 1,024 bytes.
   * Every key takes the space of the longest.
   */
  public static SketchSpec<ExactSet> spec(long capacity, Duration ttl, int maxKeyBytes) {
    TableSize size = new TableSize(capacity, TableSize.millis("ttl", ttl), maxKeyBytes);
    return Spec.withRandomSeed(new ExactSetLayout(size));
  }

  /**
   * Returns a view that reads {@code clock}, not the system's. Closing either closes both. The
   * clock may be in the past, as in a replay. While it is more than 100 ms ahead of the system
   * clock, calls throw {@link IllegalStateException} and change nothing.
   */
  public ExactSet withClock(EpochClock clock) {
    return new ExactSet(attachment, size, clock);
  }

  /**
   * Adds a key, and returns whether it was absent. Of all callers in all processes that add an
   * absent key, exactly one gets true, unless that one is killed before it returns. A repeat does
   * not extend a key's life.
   *
   * @throws SketchFullException if the set has a TTL and is full; nothing changes
   */
  public boolean add(long key) {
    return addKey(hasher.view(key));
  }

  /** As {@link #add(long)}, for text. */
  public boolean add(CharSequence key) {
    return addKey(hasher.view(key));
  }

  /** As {@link #add(long)}, for an array. */
  public boolean add(byte[] key) {
    return add(key, 0, key.length);
  }

  /** As {@link #add(long)}, for a range of an array. */
  public boolean add(byte[] key, int offset, int length) {
    if (arrays == null) {
      return add(key, offset, length, BufferAccess.INSTANCE);
    }
    beforeUpdate();
    return arrays.add(key, offset, length);
  }

  /** As {@link #add(long)}, for a buffer's remaining bytes. */
  public boolean add(ByteBuffer key) {
    return add(key, key.position(), key.remaining());
  }

  /** As {@link #add(long)}, for an absolute range of a buffer. */
  public boolean add(ByteBuffer key, int offset, int length) {
    return add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a whole Agrona buffer. */
  public boolean add(DirectBuffer key) {
    return add(key, 0, key.capacity());
  }

  /** As {@link #add(long)}, for a range of an Agrona buffer. */
  public boolean add(DirectBuffer key, int offset, int length) {
    return add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a range of any other buffer. */
  public <S> boolean add(S key, long offset, long length, KeyAccess<S> access) {
    return addKey(hasher.view(key, offset, length, access));
  }

  /** Returns whether the set holds a key. */
  public boolean contains(long key) {
    return containsKey(hasher.view(key));
  }

  /** As {@link #contains(long)}, for text. */
  public boolean contains(CharSequence key) {
    return containsKey(hasher.view(key));
  }

  /** As {@link #contains(long)}, for an array. */
  public boolean contains(byte[] key) {
    return contains(key, 0, key.length);
  }

  /** As {@link #contains(long)}, for a range of an array. */
  public boolean contains(byte[] key, int offset, int length) {
    return arrays != null
        ? arrays.contains(key, offset, length)
        : contains(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #contains(long)}, for a buffer's remaining bytes. */
  public boolean contains(ByteBuffer key) {
    return contains(key, key.position(), key.remaining());
  }

  /** As {@link #contains(long)}, for an absolute range of a buffer. */
  public boolean contains(ByteBuffer key, int offset, int length) {
    return contains(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #contains(long)}, for a whole Agrona buffer. */
  public boolean contains(DirectBuffer key) {
    return contains(key, 0, key.capacity());
  }

  /** As {@link #contains(long)}, for a range of an Agrona buffer. */
  public boolean contains(DirectBuffer key, int offset, int length) {
    return contains(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #contains(long)}, for a range of any other buffer. */
  public <S> boolean contains(S key, long offset, long length, KeyAccess<S> access) {
    return containsKey(hasher.view(key, offset, length, access));
  }

  /** Removes a key, and returns whether it was there. Of callers that race, one gets true. */
  public boolean remove(long key) {
    return removeKey(hasher.view(key));
  }

  /** As {@link #remove(long)}, for text. */
  public boolean remove(CharSequence key) {
    return removeKey(hasher.view(key));
  }

  /** As {@link #remove(long)}, for an array. */
  public boolean remove(byte[] key) {
    return remove(key, 0, key.length);
  }

  /** As {@link #remove(long)}, for a range of an array. */
  public boolean remove(byte[] key, int offset, int length) {
    return remove(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #remove(long)}, for a buffer's remaining bytes. */
  public boolean remove(ByteBuffer key) {
    return remove(key, key.position(), key.remaining());
  }

  /** As {@link #remove(long)}, for an absolute range of a buffer. */
  public boolean remove(ByteBuffer key, int offset, int length) {
    return remove(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #remove(long)}, for a whole Agrona buffer. */
  public boolean remove(DirectBuffer key) {
    return remove(key, 0, key.capacity());
  }

  /** As {@link #remove(long)}, for a range of an Agrona buffer. */
  public boolean remove(DirectBuffer key, int offset, int length) {
    return remove(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #remove(long)}, for a range of any other buffer. */
  public <S> boolean remove(S key, long offset, long length, KeyAccess<S> access) {
    return removeKey(hasher.view(key, offset, length, access));
  }

  @Override
  public void addAll(long[] keys, int offset, int length) {
    updateEach(hasher.groups(keys, offset, length), ADD, keys);
  }

  @Override
  public void addAll(KeyBatch keys) {
    updateEach(hasher.groups(keys), ADD, keys);
  }

  /**
   * Adds each key in order, and sets {@code answers[i]} to what {@link #add(long)} would return.
   */
  public void addEach(long[] keys, boolean[] answers) {
    addEach(keys, 0, keys.length, answers);
  }

  /** As {@link #addEach(long[], boolean[])}, for the same range of both arrays. */
  public void addEach(long[] keys, int offset, int length, boolean[] answers) {
    Checks.covers("answers", answers.length, offset + length);
    updateEach(hasher.groups(keys, offset, length), ADD_AND_ANSWER, answers);
  }

  /** As {@link #addEach(long[], boolean[])}, for keys of any type. */
  public void addEach(KeyBatch keys, boolean[] answers) {
    Checks.covers("answers", answers.length, keys.size());
    updateEach(hasher.groups(keys), ADD_AND_ANSWER, answers);
  }

  /** Sets {@code answers[i]} to whether the set holds {@code keys[i]}. */
  public void containsEach(long[] keys, boolean[] answers) {
    containsEach(keys, 0, keys.length, answers);
  }

  /** As {@link #containsEach(long[], boolean[])}, for the same range of both arrays. */
  public void containsEach(long[] keys, int offset, int length, boolean[] answers) {
    Checks.covers("answers", answers.length, offset + length);
    queryEach(hasher.groups(keys, offset, length), CONTAINS, answers);
  }

  /** As {@link #containsEach(long[], boolean[])}, for keys of any type. */
  public void containsEach(KeyBatch keys, boolean[] answers) {
    Checks.covers("answers", answers.length, keys.size());
    queryEach(hasher.groups(keys), CONTAINS, answers);
  }

  /** Removes each key, and returns how many were there. */
  public int removeAll(long[] keys) {
    return removeAll(keys, 0, keys.length);
  }

  /** As {@link #removeAll(long[])}, for a range. */
  public int removeAll(long[] keys, int offset, int length) {
    return removeEach(hasher.groups(keys, offset, length));
  }

  /** As {@link #removeAll(long[])}, for keys of any type. */
  public int removeAll(KeyBatch keys) {
    return removeEach(hasher.groups(keys));
  }

  /**
   * Passes each key to an action once, in no particular order, while writers go on. A key that is
   * added or removed during the call may or may not be passed.
   */
  public void forEach(Consumer<? super StoredKey> action) {
    forEachEntry((key, count) -> action.accept(key));
  }

  private boolean addKey(KeyView key) {
    try (key) {
      beforeUpdate();
      return counts.add(key);
    }
  }

  private boolean containsKey(KeyView key) {
    try (key) {
      return counts.contains(key);
    }
  }

  private boolean removeKey(KeyView key) {
    try (key) {
      beforeUpdate();
      return counts.remove(key);
    }
  }
}
