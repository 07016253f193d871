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
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.legacy.OldTable;
import io.shmsketch.internal.table.Item;
import io.shmsketch.internal.table.Lookup;
import io.shmsketch.internal.table.Table;
import io.shmsketch.internal.table.Walk;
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
import org.jspecify.annotations.Nullable;

/**
 * An exact {@code long} for each key. A key stays until it is removed, also when its count is 0.
 *
 * <p>With a TTL, a key and its count live that long from the key's first update, to the
 * millisecond, and the next update starts from 0.
 */
public final class CounterMap extends ExactTable implements KeySink, Mergeable {
  /** A key with its count. */
  public record Entry(StoredKey key, long count) {}

  private static final Comparator<Entry> HIGHEST_FIRST =
      Comparator.comparingLong(Entry::count).reversed().thenComparing(Entry::key);

  private static final Step<CounterMap, Object> ADD_ONE =
      (map, key, none, i) -> map.add(key, 1) != 0;
  private static final Step<CounterMap, long[]> ADD =
      (map, key, amounts, i) -> map.add(key, amounts[i]) != 0;
  private static final Step<CounterMap, long[]> GET =
      (map, key, answers, i) -> {
        answers[i] = countOf(map.table().read(key));
        return true;
      };

  private final long ttlMillis;

  CounterMap(Attachment attachment, CounterMapLayout layout, OldTable.@Nullable Shape old) {
    super(attachment, layout, old);
    this.ttlMillis = layout.ttlMillis();
  }

  private CounterMap(CounterMap viewed, EpochClock clock) {
    super(viewed, clock);
    this.ttlMillis = viewed.ttlMillis;
  }

  /**
   * Returns the spec of a map that starts with room for {@code capacity} keys of 24 bytes, and
   * takes keys of up to 1,024.
   */
  public static SketchSpec<CounterMap> spec(long capacity) {
    return Spec.withRandomSeed(new CounterMapLayout(TableSize.of(capacity), 0));
  }

  /**
   * As {@link #spec(long)}, with another limit on a key's length, of at most 16,384 bytes. With a
   * limit of up to 48, it starts with room for keys of that length.
   */
  public static SketchSpec<CounterMap> spec(long capacity, int maxKeyBytes) {
    return Spec.withRandomSeed(new CounterMapLayout(TableSize.of(capacity, maxKeyBytes), 0));
  }

  /** As {@link #spec(long)}, for keys that expire. The TTL is a whole number of milliseconds. */
  public static SketchSpec<CounterMap> spec(long capacity, Duration ttl) {
    return Spec.withRandomSeed(
        new CounterMapLayout(TableSize.of(capacity), TableSize.millis("ttl", ttl)));
  }

  /**
   * As {@link #spec(long, Duration)}, with another limit on a key's length, of at most 16,384
   * bytes. It starts with room for keys of that length, or of 1,024 bytes if that is less.
   */
  public static SketchSpec<CounterMap> spec(long capacity, Duration ttl, int maxKeyBytes) {
    TableSize size = TableSize.forLongest(capacity, maxKeyBytes);
    return Spec.withRandomSeed(new CounterMapLayout(size, TableSize.millis("ttl", ttl)));
  }

  @Override
  public CounterMap withClock(EpochClock clock) {
    return new CounterMap(current(), clock);
  }

  /**
   * Adds an amount, which may be negative, to a key's count, and returns the sum. An absent key
   * starts from 0.
   *
   * @throws SketchFullException if the key is new, and the map is full and cannot grow; nothing
   *     changes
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
    return addAndGet(key, offset, length, BufferAccess.INSTANCE, amount);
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

  /** As {@link #addAndGet(long, long)}, for a reusable key. */
  public long addAndGet(Key key, long amount) {
    return addToKey(hasher.view(key), amount);
  }

  /**
   * Adds an amount only if the sum is from {@code min} to {@code max}, and returns whether it did.
   * The test and the add are one step, so the count never leaves the range, even for a moment.
   */
  public boolean tryAdd(long key, long amount, long min, long max) {
    return addWithin(hasher.view(key), amount, min, max);
  }

  /** As {@link #tryAdd(long, long, long, long)}, for text. */
  public boolean tryAdd(CharSequence key, long amount, long min, long max) {
    return addWithin(hasher.view(key), amount, min, max);
  }

  /** As {@link #tryAdd(long, long, long, long)}, for an array. */
  public boolean tryAdd(byte[] key, long amount, long min, long max) {
    return addWithin(hasher.view(key), amount, min, max);
  }

  /** As {@link #tryAdd(long, long, long, long)}, for a reusable key. */
  public boolean tryAdd(Key key, long amount, long min, long max) {
    return addWithin(hasher.view(key), amount, min, max);
  }

  /** Sets a key's count if it is the one expected, which is 0 for an absent key. */
  public boolean compareAndSet(long key, long expected, long count) {
    return replace(hasher.view(key), true, expected, count);
  }

  /** As {@link #compareAndSet(long, long, long)}, for text. */
  public boolean compareAndSet(CharSequence key, long expected, long count) {
    return replace(hasher.view(key), true, expected, count);
  }

  /** As {@link #compareAndSet(long, long, long)}, for an array. */
  public boolean compareAndSet(byte[] key, long expected, long count) {
    return replace(hasher.view(key), true, expected, count);
  }

  /** As {@link #compareAndSet(long, long, long)}, for a reusable key. */
  public boolean compareAndSet(Key key, long expected, long count) {
    return replace(hasher.view(key), true, expected, count);
  }

  /** Sets a key's count. A key that is there keeps its deadline. */
  public void set(long key, long count) {
    replace(hasher.view(key), false, 0, count);
  }

  /** As {@link #set(long, long)}, for text. */
  public void set(CharSequence key, long count) {
    replace(hasher.view(key), false, 0, count);
  }

  /** As {@link #set(long, long)}, for an array. */
  public void set(byte[] key, long count) {
    replace(hasher.view(key), false, 0, count);
  }

  /** As {@link #set(long, long)}, for a reusable key. */
  public void set(Key key, long count) {
    replace(hasher.view(key), false, 0, count);
  }

  /** Returns whether the map holds a key, even with a count of 0. */
  public boolean contains(long key) {
    return containsKey(hasher.view(key));
  }

  /** As {@link #contains(long)}, for text. */
  public boolean contains(CharSequence key) {
    return containsKey(hasher.view(key));
  }

  /** As {@link #contains(long)}, for an array. */
  public boolean contains(byte[] key) {
    return containsKey(hasher.view(key));
  }

  /** As {@link #contains(long)}, for a reusable key. */
  public boolean contains(Key key) {
    return containsKey(hasher.view(key));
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
    return get(key, offset, length, BufferAccess.INSTANCE);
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

  /** As {@link #get(long)}, for a reusable key. */
  public long get(Key key) {
    return getKey(hasher.view(key));
  }

  /** Removes a key, and returns the count that it had at that moment, or 0 if it was absent. */
  public long remove(long key) {
    return takeKey(hasher.view(key));
  }

  /** As {@link #remove(long)}, for text. */
  public long remove(CharSequence key) {
    return takeKey(hasher.view(key));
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
    return takeKey(hasher.view(key, offset, length, access));
  }

  /** As {@link #remove(long)}, for a reusable key. */
  public long remove(Key key) {
    return takeKey(hasher.view(key));
  }

  /** Adds 1 for each key of a range. */
  @Override
  public void addAll(long[] keys, int offset, int length) {
    runBatch(hasher.groups(keys, offset, length), true, ADD_ONE, keys);
  }

  /** Adds 1 for each key, of any type. */
  @Override
  public void addAll(KeyBatch keys) {
    runBatch(hasher.groups(keys), true, ADD_ONE, keys);
  }

  /** Adds {@code amounts[i]} to the count of {@code keys[i]}, in order. */
  public void addAll(long[] keys, long[] amounts) {
    Checks.covers("amounts", amounts.length, keys.length);
    runBatch(hasher.groups(keys, 0, keys.length), true, ADD, amounts);
  }

  /** As {@link #addAll(long[], long[])}, for keys of any type. */
  public void addAll(KeyBatch keys, long[] amounts) {
    Checks.covers("amounts", amounts.length, keys.size());
    runBatch(hasher.groups(keys), true, ADD, amounts);
  }

  /** Sets {@code answers[i]} to the count of {@code keys[i]}. */
  public void getEach(long[] keys, long[] answers) {
    getEach(keys, 0, keys.length, answers);
  }

  /** As {@link #getEach(long[], long[])}, for the same range of both arrays. */
  public void getEach(long[] keys, int offset, int length, long[] answers) {
    Checks.covers("answers", answers.length, offset + length);
    runBatch(hasher.groups(keys, offset, length), false, GET, answers);
  }

  /** As {@link #getEach(long[], long[])}, for keys of any type. */
  public void getEach(KeyBatch keys, long[] answers) {
    Checks.covers("answers", answers.length, keys.size());
    runBatch(hasher.groups(keys), false, GET, answers);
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
    Walk.Visitor keepHighest =
        item -> {
          if (kept.size() < n || outranks(item, kept.element())) {
            kept.add(new Entry(new StoredKey(item.key()), item.word()));
          }
          if (kept.size() > n) {
            kept.remove();
          }
        };
    var unused = walk(walk -> walk.forEachInOrder(keepHighest));
    return kept.stream().sorted(HIGHEST_FIRST).toList();
  }

  private static boolean outranks(Item item, Entry entry) {
    return item.word() != entry.count()
        ? item.word() > entry.count()
        : entry.key().comesAfter(item.bytes(), item.keyStart(), item.keyLength());
  }

  /**
   * Passes each key and its count to an action once, in no particular order, while writers go on.
   * Each count is one that its key had during the call. A key that is added or removed during the
   * call may or may not be passed.
   */
  public void forEach(ObjLongConsumer<? super StoredKey> action) {
    forEachItem(item -> action.accept(new StoredKey(item.key()), item.word()));
  }

  /**
   * Passes about {@code count} keys to an action, and returns the cursor for the next call. Start
   * with 0, and stop when it returns 0. A key that is there throughout is passed exactly once,
   * unless a resize makes the scan start again.
   */
  public long scan(long cursor, int count, ObjLongConsumer<? super StoredKey> action) {
    return walk(
        walk ->
            walk.scan(
                cursor, count, item -> action.accept(new StoredKey(item.key()), item.word())));
  }

  /**
   * Adds the counts of another map with the same TTL, whatever its capacity and seed. A key has the
   * later of its two deadlines.
   *
   * @throws SpecMismatchException if the TTLs differ or a key is too long; nothing changes
   * @throws UpdateRefusedException if a sum does not fit a {@code long}; nothing changes
   * @throws SketchFullException if this map fills up; the counts so far stay
   */
  @Override
  public void merge(Sketch other) {
    mergeByKey(
        other,
        (table, own, item, deadline) -> {
          sum(countOf(own), item.word());
          return true;
        },
        (table, own, item, deadline) ->
            table.putWord(
                own,
                Math.max(deadline, own.isPresent() ? own.deadline() : 0),
                sum(countOf(own), item.word())));
  }

  @Override
  Item convert(byte[] key, long number, long deadline, long now) {
    return Item.of(key, deadline, number);
  }

  private long addToKey(KeyView key, long amount) {
    try (key) {
      return add(key, amount);
    }
  }

  private long add(KeyView key, long amount) {
    while (true) {
      Table table = tableForUpdate();
      Lookup entry = table.readForUpdate(key);
      long sum = sum(countOf(entry), amount);
      if (put(table, entry, sum)) {
        return sum;
      }
    }
  }

  private boolean addWithin(KeyView key, long amount, long min, long max) {
    try (key) {
      if (min > max) {
        throw new IllegalArgumentException("min is " + min + ", which is above max, " + max);
      }
      while (true) {
        Table table = tableForUpdate();
        Lookup entry = table.readForUpdate(key);
        long sum = countOf(entry) + amount;
        boolean within = !overflows(countOf(entry), amount) && sum >= min && sum <= max;
        if (!within || put(table, entry, sum)) {
          return within;
        }
      }
    }
  }

  private boolean replace(KeyView key, boolean compare, long expected, long count) {
    try (key) {
      while (true) {
        Table table = tableForUpdate();
        Lookup entry = table.readForUpdate(key);
        boolean wanted = !compare || countOf(entry) == expected;
        if (!wanted || put(table, entry, count)) {
          return wanted;
        }
      }
    }
  }

  private long getKey(KeyView key) {
    try (key) {
      return countOf(table().read(key));
    }
  }

  private long takeKey(KeyView key) {
    try (key) {
      while (true) {
        Table table = tableForUpdate();
        Lookup entry = table.readForUpdate(key);
        long count = countOf(entry);
        if (!entry.isPresent() || table.remove(entry)) {
          return count;
        }
      }
    }
  }

  private boolean put(Table table, Lookup entry, long count) {
    long deadline = entry.isPresent() ? entry.deadline() : deadline(table, entry, ttlMillis);
    return table.putWord(entry, deadline, count);
  }

  private static long countOf(Lookup entry) {
    return entry.isPresent() ? entry.word(0) : 0;
  }

  private static boolean overflows(long count, long amount) {
    long sum = count + amount;
    return ((count ^ sum) & (amount ^ sum)) < 0;
  }

  private static long sum(long count, long amount) {
    if (overflows(count, amount)) {
      throw new UpdateRefusedException(
          "adding " + amount + " to a count of " + count + " would overflow a long");
    }
    return count + amount;
  }
}
