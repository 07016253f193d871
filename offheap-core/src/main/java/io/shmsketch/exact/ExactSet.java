package io.shmsketch.exact;

import io.shmsketch.Key;
import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.legacy.OldTable;
import io.shmsketch.internal.table.Lookup;
import io.shmsketch.internal.table.Table;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * A set of keys with no false positives, whose {@code add} tells the first caller, in any process,
 * that a key is new.
 *
 * <p>With a TTL, a key lives that long from the add that returned true, to the millisecond.
 */
public final class ExactSet extends ExactTable implements KeySink, Mergeable {
  private static final Step<ExactSet, Object> ADD = (set, key, none, i) -> set.addIfAbsent(key);
  private static final Step<ExactSet, boolean[]> ADD_AND_ANSWER =
      (set, key, answers, i) -> answer(answers, i, set.addIfAbsent(key));
  private static final Step<ExactSet, boolean[]> CONTAINS =
      (set, key, answers, i) -> answer(answers, i, set.table().read(key).isPresent());

  private final long ttlMillis;

  ExactSet(Attachment attachment, ExactSetLayout layout, OldTable.@Nullable Shape old) {
    super(attachment, layout, old);
    this.ttlMillis = layout.ttlMillis();
  }

  private ExactSet(ExactSet viewed, EpochClock clock) {
    super(viewed, clock);
    this.ttlMillis = viewed.ttlMillis;
  }

  /**
   * Returns the spec of a set that starts with room for {@code capacity} keys of 24 bytes, and
   * takes keys of up to 1,024.
   */
  public static SketchSpec<ExactSet> spec(long capacity) {
    return Spec.withRandomSeed(new ExactSetLayout(TableSize.of(capacity), 0));
  }

  /**
   * As {@link #spec(long)}, with another limit on a key's length, of at most 16,384 bytes. With a
   * limit of up to 48, it starts with room for keys of that length.
   */
  public static SketchSpec<ExactSet> spec(long capacity, int maxKeyBytes) {
    return Spec.withRandomSeed(new ExactSetLayout(TableSize.of(capacity, maxKeyBytes), 0));
  }

  /** As {@link #spec(long)}, for keys that expire. The TTL is a whole number of milliseconds. */
  public static SketchSpec<ExactSet> spec(long capacity, Duration ttl) {
    return Spec.withRandomSeed(
        new ExactSetLayout(TableSize.of(capacity), TableSize.millis("ttl", ttl)));
  }

  /**
   * As {@link #spec(long, Duration)}, with another limit on a key's length, of at most 16,384
   * bytes. It starts with room for keys of that length, or of 1,024 bytes if that is less.
   */
  public static SketchSpec<ExactSet> spec(long capacity, Duration ttl, int maxKeyBytes) {
    TableSize size = TableSize.forLongest(capacity, maxKeyBytes);
    return Spec.withRandomSeed(new ExactSetLayout(size, TableSize.millis("ttl", ttl)));
  }

  @Override
  public ExactSet withClock(EpochClock clock) {
    return new ExactSet(current(), clock);
  }

  /**
   * Adds a key, and returns whether it was absent. Of all callers in all processes that add an
   * absent key, exactly one gets true, unless that one is killed before it returns. A repeat does
   * not extend a key's life.
   *
   * @throws SketchFullException if the set is full and cannot grow; nothing changes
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
    return add(key, offset, length, BufferAccess.INSTANCE);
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

  /** As {@link #add(long)}, for a reusable key. */
  public boolean add(Key key) {
    return addKey(hasher.view(key));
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
    return contains(key, offset, length, BufferAccess.INSTANCE);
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

  /** As {@link #contains(long)}, for a reusable key. */
  public boolean contains(Key key) {
    return containsKey(hasher.view(key));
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

  /** As {@link #remove(long)}, for a reusable key. */
  public boolean remove(Key key) {
    return removeKey(hasher.view(key));
  }

  @Override
  public void addAll(long[] keys, int offset, int length) {
    runBatch(hasher.groups(keys, offset, length), true, ADD, keys);
  }

  @Override
  public void addAll(KeyBatch keys) {
    runBatch(hasher.groups(keys), true, ADD, keys);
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
    runBatch(hasher.groups(keys, offset, length), true, ADD_AND_ANSWER, answers);
  }

  /** As {@link #addEach(long[], boolean[])}, for keys of any type. */
  public void addEach(KeyBatch keys, boolean[] answers) {
    Checks.covers("answers", answers.length, keys.size());
    runBatch(hasher.groups(keys), true, ADD_AND_ANSWER, answers);
  }

  /** Sets {@code answers[i]} to whether the set holds {@code keys[i]}. */
  public void containsEach(long[] keys, boolean[] answers) {
    containsEach(keys, 0, keys.length, answers);
  }

  /** As {@link #containsEach(long[], boolean[])}, for the same range of both arrays. */
  public void containsEach(long[] keys, int offset, int length, boolean[] answers) {
    Checks.covers("answers", answers.length, offset + length);
    runBatch(hasher.groups(keys, offset, length), false, CONTAINS, answers);
  }

  /** As {@link #containsEach(long[], boolean[])}, for keys of any type. */
  public void containsEach(KeyBatch keys, boolean[] answers) {
    Checks.covers("answers", answers.length, keys.size());
    runBatch(hasher.groups(keys), false, CONTAINS, answers);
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
    forEachItem(item -> action.accept(new StoredKey(item.key())));
  }

  /**
   * Passes about {@code count} keys to an action, and returns the cursor for the next call. Start
   * with 0, and stop when it returns 0. A key that is there throughout is passed exactly once,
   * unless a resize makes the scan start again.
   */
  public long scan(long cursor, int count, Consumer<? super StoredKey> action) {
    return walk(walk -> walk.scan(cursor, count, item -> action.accept(new StoredKey(item.key()))));
  }

  /**
   * Adds the keys of another set with the same TTL, whatever its capacity and seed. A key has the
   * later of its two deadlines.
   *
   * @throws SpecMismatchException if the TTLs differ or a key is too long; nothing changes
   * @throws SketchFullException if this set fills up; the keys so far stay
   */
  @Override
  public void merge(Sketch other) {
    mergeByKey(
        other,
        (table, own, item, deadline) -> true,
        (table, own, item, deadline) ->
            (own.isPresent() && own.deadline() >= deadline) || table.putKey(own, deadline));
  }

  private boolean addKey(KeyView key) {
    try (key) {
      return addIfAbsent(key);
    }
  }

  private boolean addIfAbsent(KeyView key) {
    while (true) {
      Table table = tableForUpdate();
      Lookup entry = table.readForUpdate(key);
      if (entry.isPresent() || table.putKey(entry, deadline(table, entry, ttlMillis))) {
        return !entry.isPresent();
      }
    }
  }
}
