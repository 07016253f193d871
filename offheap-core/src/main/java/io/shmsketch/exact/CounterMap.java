package io.shmsketch.exact;

import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.ObjLongConsumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.EpochClock;

/**
 * An exact {@code long} for each key. A key stays until it is removed, also when its count is 0.
 *
 * <p>Without a TTL it grows inside its file. With one, a key and its count live for the TTL from
 * the key's first update, to the millisecond, and the next update starts from 0.
 */
public final class CounterMap extends ExactTable implements KeySink {
  /** A key with its count. */
  public record Entry(StoredKey key, long count) {}

  private static final Comparator<Entry> HIGHEST_FIRST =
      Comparator.comparingLong(Entry::count).reversed().thenComparing(Entry::key);

  private static final Step<Object> ADD_ONE = (map, key, none, i) -> add(map, key, 1);
  private static final Step<long[]> ADD = (map, key, amounts, i) -> add(map, key, amounts[i]);
  private static final Step<long[]> GET =
      (map, key, answers, i) -> {
        answers[i] = map.counts.get(key);
        return true;
      };

  CounterMap(Attachment attachment, TableSize size, EpochClock clock) {
    super(attachment, size, clock);
  }

  /**
   * Returns the spec of a map that grows as needed. It starts with room for {@code capacity} keys
   * of 24 bytes, and takes keys of up to 1,024.
   */
  public static SketchSpec<CounterMap> spec(long capacity) {
    return spec(capacity, TableSize.GROWING_MAX_KEY_BYTES);
  }

  /** As {@link #spec(long)}, with another limit on a key's length, of at most 16,384 bytes. */
  public static SketchSpec<CounterMap> spec(long capacity, int maxKeyBytes) {
    return Spec.withRandomSeed(new CounterMapLayout(new TableSize(capacity, 0, maxKeyBytes)));
  }

  /**
   * Returns the spec of a map of fixed size whose keys expire. It takes at least {@code capacity}
   * new keys, of up to 64 bytes, in any stretch of {@code ttl}. A key that is removed and added
   * again counts twice. The TTL is a whole number of milliseconds.
   */
  public static SketchSpec<CounterMap> spec(long capacity, Duration ttl) {
    return spec(capacity, ttl, Checks.DEFAULT_MAX_KEY_BYTES);
  }

  /**
   * As {@link #spec(long, Duration)}, with another limit on a key's length, of at most 1,024 bytes.
   * Every key takes the space of the longest.
   */
  public static SketchSpec<CounterMap> spec(long capacity, Duration ttl, int maxKeyBytes) {
    TableSize size = new TableSize(capacity, TableSize.millis("ttl", ttl), maxKeyBytes);
    return Spec.withRandomSeed(new CounterMapLayout(size));
  }

  /**
   * Returns a view that reads {@code clock}, not the system's. Closing either closes both. The
   * clock may be in the past, as in a replay. While it is more than 100 ms ahead of the system
   * clock, calls throw {@link IllegalStateException} and change nothing.
   */
  public CounterMap withClock(EpochClock clock) {
    return new CounterMap(attachment, size, clock);
  }

  /**
   * Adds an amount, which may be negative, to a key's count, and returns the sum. An absent key
   * starts from 0.
   *
   * @throws SketchFullException if the map has a TTL and is full; nothing changes
   * @throws UpdateRefusedException if the sum does not fit a {@code long}; nothing changes
   */
  public long addAndGet(long key, long amount) {
    return addToKey(hasher.view(key), amount);
  }

  /** As {@link #addAndGet(long, long)}, for text. */
  public long addAndGet(CharSequence key, long amount) {
    return addToKey(hasher.view(key), amount);
  }

  /** As {@link #addAndGet(long, long)}, for an array. */
  public long addAndGet(byte[] key, long amount) {
    return addAndGet(key, 0, key.length, amount);
  }

  /** As {@link #addAndGet(long, long)}, for a range of an array. */
  public long addAndGet(byte[] key, int offset, int length, long amount) {
    if (arrays == null) {
      return addAndGet(key, offset, length, BufferAccess.INSTANCE, amount);
    }
    beforeUpdate();
    return arrays.addAndGet(key, offset, length, amount);
  }

  /** As {@link #addAndGet(long, long)}, for a buffer's remaining bytes. */
  public long addAndGet(ByteBuffer key, long amount) {
    return addAndGet(key, key.position(), key.remaining(), amount);
  }

  /** As {@link #addAndGet(long, long)}, for an absolute range of a buffer. */
  public long addAndGet(ByteBuffer key, int offset, int length, long amount) {
    return addAndGet(key, offset, length, BufferAccess.INSTANCE, amount);
  }

  /** As {@link #addAndGet(long, long)}, for a whole Agrona buffer. */
  public long addAndGet(DirectBuffer key, long amount) {
    return addAndGet(key, 0, key.capacity(), amount);
  }

  /** As {@link #addAndGet(long, long)}, for a range of an Agrona buffer. */
  public long addAndGet(DirectBuffer key, int offset, int length, long amount) {
    return addAndGet(key, offset, length, BufferAccess.INSTANCE, amount);
  }

  /** As {@link #addAndGet(long, long)}, for a range of any other buffer. */
  public <S> long addAndGet(S key, long offset, long length, KeyAccess<S> access, long amount) {
    return addToKey(hasher.view(key, offset, length, access), amount);
  }

  /** Returns a key's count, or 0 if it is absent. */
  public long get(long key) {
    return getKey(hasher.view(key));
  }

  /** As {@link #get(long)}, for text. */
  public long get(CharSequence key) {
    return getKey(hasher.view(key));
  }

  /** As {@link #get(long)}, for an array. */
  public long get(byte[] key) {
    return get(key, 0, key.length);
  }

  /** As {@link #get(long)}, for a range of an array. */
  public long get(byte[] key, int offset, int length) {
    return arrays != null
        ? arrays.get(key, offset, length)
        : get(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #get(long)}, for a buffer's remaining bytes. */
  public long get(ByteBuffer key) {
    return get(key, key.position(), key.remaining());
  }

  /** As {@link #get(long)}, for an absolute range of a buffer. */
  public long get(ByteBuffer key, int offset, int length) {
    return get(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #get(long)}, for a whole Agrona buffer. */
  public long get(DirectBuffer key) {
    return get(key, 0, key.capacity());
  }

  /** As {@link #get(long)}, for a range of an Agrona buffer. */
  public long get(DirectBuffer key, int offset, int length) {
    return get(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #get(long)}, for a range of any other buffer. */
  public <S> long get(S key, long offset, long length, KeyAccess<S> access) {
    return getKey(hasher.view(key, offset, length, access));
  }

  /** Removes a key, and returns the count that it had at that moment, or 0 if it was absent. */
  public long remove(long key) {
    return removeKey(hasher.view(key));
  }

  /** As {@link #remove(long)}, for text. */
  public long remove(CharSequence key) {
    return removeKey(hasher.view(key));
  }

  /** As {@link #remove(long)}, for an array. */
  public long remove(byte[] key) {
    return remove(key, 0, key.length);
  }

  /** As {@link #remove(long)}, for a range of an array. */
  public long remove(byte[] key, int offset, int length) {
    return remove(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #remove(long)}, for a buffer's remaining bytes. */
  public long remove(ByteBuffer key) {
    return remove(key, key.position(), key.remaining());
  }

  /** As {@link #remove(long)}, for an absolute range of a buffer. */
  public long remove(ByteBuffer key, int offset, int length) {
    return remove(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #remove(long)}, for a whole Agrona buffer. */
  public long remove(DirectBuffer key) {
    return remove(key, 0, key.capacity());
  }

  /** As {@link #remove(long)}, for a range of an Agrona buffer. */
  public long remove(DirectBuffer key, int offset, int length) {
    return remove(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #remove(long)}, for a range of any other buffer. */
  public <S> long remove(S key, long offset, long length, KeyAccess<S> access) {
    return removeKey(hasher.view(key, offset, length, access));
  }

  /** Adds 1 for each key of a range. */
  @Override
  public void addAll(long[] keys, int offset, int length) {
    updateEach(hasher.groups(keys, offset, length), ADD_ONE, keys);
  }

  /** Adds 1 for each key, of any type. */
  @Override
  public void addAll(KeyBatch keys) {
    updateEach(hasher.groups(keys), ADD_ONE, keys);
  }

  /** Adds {@code amounts[i]} to the count of {@code keys[i]}, in order. */
  public void addAll(long[] keys, long[] amounts) {
    Checks.covers("amounts", amounts.length, keys.length);
    updateEach(hasher.groups(keys, 0, keys.length), ADD, amounts);
  }

  /** As {@link #addAll(long[], long[])}, for keys of any type. */
  public void addAll(KeyBatch keys, long[] amounts) {
    Checks.covers("amounts", amounts.length, keys.size());
    updateEach(hasher.groups(keys), ADD, amounts);
  }

  /** Sets {@code answers[i]} to the count of {@code keys[i]}. */
  public void getEach(long[] keys, long[] answers) {
    getEach(keys, 0, keys.length, answers);
  }

  /** As {@link #getEach(long[], long[])}, for the same range of both arrays. */
  public void getEach(long[] keys, int offset, int length, long[] answers) {
    Checks.covers("answers", answers.length, offset + length);
    queryEach(hasher.groups(keys, offset, length), GET, answers);
  }

  /** As {@link #getEach(long[], long[])}, for keys of any type. */
  public void getEach(KeyBatch keys, long[] answers) {
    Checks.covers("answers", answers.length, keys.size());
    queryEach(hasher.groups(keys), GET, answers);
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
   * Returns the {@code n} keys with the highest counts, highest first, and equal counts in the
   * order of their keys. It reads the whole map, as {@link #forEach} does.
   */
  public List<Entry> top(int n) {
    Checks.inRange("n", n, 1, Integer.MAX_VALUE);
    PriorityQueue<Entry> kept = new PriorityQueue<>(HIGHEST_FIRST.reversed());
    counts.forEach(
        (record, count) -> {
          byte[] key =
              kept.size() < n || count >= kept.element().count() ? table.keyOf(record) : null;
          if (key != null && kept.add(new Entry(new StoredKey(key), count)) && kept.size() > n) {
            kept.remove();
          }
        });
    return kept.stream().sorted(HIGHEST_FIRST).toList();
  }

  /**
   * Passes each key and its count to an action once, in no particular order, while writers go on.
   * Each count is one that its key had during the call. A key that is added or removed during the
   * call may or may not be passed.
   */
  public void forEach(ObjLongConsumer<? super StoredKey> action) {
    forEachEntry(action);
  }

  private static boolean add(ExactTable map, KeyView key, long amount) {
    map.counts.addAndGet(key, amount);
    return true;
  }

  private long addToKey(KeyView key, long amount) {
    try (key) {
      beforeUpdate();
      return counts.addAndGet(key, amount);
    }
  }

  private long getKey(KeyView key) {
    try (key) {

      return counts.get(key);
    }
  }

  private long removeKey(KeyView key) {
    try (key) {
      beforeUpdate();
      return counts.getAndRemove(key);
    }
  }
}
