package io.shmsketch.exact;

import io.shmsketch.Key;
import io.shmsketch.KeyBatch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.StoppedUpdateException;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.scratch.Scratch;
import io.shmsketch.internal.scratch.ScratchPool;
import io.shmsketch.internal.table.Item;
import io.shmsketch.internal.table.Lookup;
import io.shmsketch.internal.table.Table;
import io.shmsketch.internal.table.TableShape;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * A value of bytes for each key, and for each its own time to live. Every call is atomic, however
 * conditional, so processes can decide things through it: who has a lease, or which reply came
 * first. A TTL is a whole number of milliseconds, and a put without one makes the key permanent.
 */
public final class ExactMap extends ExactTable {
  /** The length of the longest value: 64 KiB. */
  public static final int MAX_VALUE_BYTES = TableShape.MAX_VALUE_BYTES;

  /** Decides what becomes of one key. */
  @FunctionalInterface
  public interface Updater {
    /**
     * Reads a key's value, and changes it or leaves it. This runs again if another update comes
     * first, so only its last run counts, and it must not update this map itself. The value is
     * valid only during the call.
     */
    void update(Value value);
  }

  /** When a put or a remove goes ahead. */
  private enum When {
    ALWAYS,
    ABSENT,
    EQUAL;

    boolean holds(Lookup entry, byte[] expected) {
      return this == ALWAYS
          || (this == ABSENT
              ? !entry.isPresent()
              : entry.isPresent() && entry.valueEquals(expected));
    }
  }

  private static final class LentValue extends Scratch {
    static final ScratchPool<LentValue> POOL = new ScratchPool<>(LentValue::new);

    final Value value = new Value(this::now);
    @Nullable Table table;
    @Nullable Updater ofBatch;

    private long now() {
      Table lender = Objects.requireNonNull(table, "a value is valid only during its update");
      return lender.time.forUpdate(lender.clock);
    }

    @Override
    public void close() {
      table = null;
      ofBatch = null;
      value.index = 0;
      super.close();
    }
  }

  private static final Step<ExactMap, LentValue> UPDATE =
      (map, key, lent, i) -> {
        lent.value.index = i;
        return map.change(key, lent, lent.ofBatch, 0);
      };

  ExactMap(Attachment attachment, ExactMapLayout layout) {
    super(attachment, layout, null);
  }

  private ExactMap(ExactMap viewed, EpochClock clock) {
    super(viewed, clock);
  }

  /**
   * Returns the spec of a map that starts with room for {@code capacity} keys of 24 bytes with
   * values of 32, and takes keys of up to 1,024.
   */
  public static SketchSpec<ExactMap> spec(long capacity) {
    return Spec.withRandomSeed(new ExactMapLayout(TableSize.of(capacity)));
  }

  /**
   * As {@link #spec(long)}, with another limit on a key's length, of at most 16,384 bytes. With a
   * limit of up to 48, it starts with room for keys of that length.
   */
  public static SketchSpec<ExactMap> spec(long capacity, int maxKeyBytes) {
    return Spec.withRandomSeed(new ExactMapLayout(TableSize.of(capacity, maxKeyBytes)));
  }

  @Override
  public ExactMap withClock(EpochClock clock) {
    return new ExactMap(current(), clock);
  }

  /** Returns a key's value in a new array, or null if the key is absent. */
  public byte @Nullable [] get(long key) {
    return copyOf(hasher.view(key));
  }

  /** As {@link #get(long)}, for text. */
  public byte @Nullable [] get(CharSequence key) {
    return copyOf(hasher.view(key));
  }

  /** As {@link #get(long)}, for an array. */
  public byte @Nullable [] get(byte[] key) {
    return copyOf(hasher.view(key));
  }

  /** As {@link #get(long)}, for a reusable key. */
  public byte @Nullable [] get(Key key) {
    return copyOf(hasher.view(key));
  }

  /** Copies a key's value and time to live without garbage, and returns whether it is present. */
  public boolean get(long key, Value into) {
    return copyInto(hasher.view(key), into);
  }

  /** As {@link #get(long, Value)}, for text. */
  public boolean get(CharSequence key, Value into) {
    return copyInto(hasher.view(key), into);
  }

  /** As {@link #get(long, Value)}, for an array. */
  public boolean get(byte[] key, Value into) {
    return copyInto(hasher.view(key), into);
  }

  /** As {@link #get(long, Value)}, for a reusable key. */
  public boolean get(Key key, Value into) {
    return copyInto(hasher.view(key), into);
  }

  /** Returns whether the map holds a key. */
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

  /**
   * Gives a key a value that never expires.
   *
   * @throws SketchFullException if that needs more space, and the map is full and cannot grow
   */
  public void put(long key, byte[] value) {
    putWhen(When.ALWAYS, value, value, 0, hasher.view(key));
  }

  /** As {@link #put(long, byte[])}, for text. */
  public void put(CharSequence key, byte[] value) {
    putWhen(When.ALWAYS, value, value, 0, hasher.view(key));
  }

  /** As {@link #put(long, byte[])}, for an array. */
  public void put(byte[] key, byte[] value) {
    putWhen(When.ALWAYS, value, value, 0, hasher.view(key));
  }

  /** As {@link #put(long, byte[])}, for a reusable key. */
  public void put(Key key, byte[] value) {
    putWhen(When.ALWAYS, value, value, 0, hasher.view(key));
  }

  /** Gives a key a value that expires after a time. */
  public void put(long key, byte[] value, Duration ttl) {
    putWhen(When.ALWAYS, value, value, millis(ttl), hasher.view(key));
  }

  /** As {@link #put(long, byte[], Duration)}, for text. */
  public void put(CharSequence key, byte[] value, Duration ttl) {
    putWhen(When.ALWAYS, value, value, millis(ttl), hasher.view(key));
  }

  /** As {@link #put(long, byte[], Duration)}, for an array. */
  public void put(byte[] key, byte[] value, Duration ttl) {
    putWhen(When.ALWAYS, value, value, millis(ttl), hasher.view(key));
  }

  /** As {@link #put(long, byte[], Duration)}, for a reusable key. */
  public void put(Key key, byte[] value, Duration ttl) {
    putWhen(When.ALWAYS, value, value, millis(ttl), hasher.view(key));
  }

  /** Puts a value only if the key is absent, and returns whether it did. Of racers, one does. */
  public boolean putIfAbsent(long key, byte[] value) {
    return putWhen(When.ABSENT, value, value, 0, hasher.view(key));
  }

  /** As {@link #putIfAbsent(long, byte[])}, for text. */
  public boolean putIfAbsent(CharSequence key, byte[] value) {
    return putWhen(When.ABSENT, value, value, 0, hasher.view(key));
  }

  /** As {@link #putIfAbsent(long, byte[])}, for an array. */
  public boolean putIfAbsent(byte[] key, byte[] value) {
    return putWhen(When.ABSENT, value, value, 0, hasher.view(key));
  }

  /** As {@link #putIfAbsent(long, byte[])}, for a reusable key. */
  public boolean putIfAbsent(Key key, byte[] value) {
    return putWhen(When.ABSENT, value, value, 0, hasher.view(key));
  }

  /** As {@link #putIfAbsent(long, byte[])}, for a value that expires after a time. */
  public boolean putIfAbsent(long key, byte[] value, Duration ttl) {
    return putWhen(When.ABSENT, value, value, millis(ttl), hasher.view(key));
  }

  /** As {@link #putIfAbsent(long, byte[], Duration)}, for text. */
  public boolean putIfAbsent(CharSequence key, byte[] value, Duration ttl) {
    return putWhen(When.ABSENT, value, value, millis(ttl), hasher.view(key));
  }

  /** As {@link #putIfAbsent(long, byte[], Duration)}, for an array. */
  public boolean putIfAbsent(byte[] key, byte[] value, Duration ttl) {
    return putWhen(When.ABSENT, value, value, millis(ttl), hasher.view(key));
  }

  /** As {@link #putIfAbsent(long, byte[], Duration)}, for a reusable key. */
  public boolean putIfAbsent(Key key, byte[] value, Duration ttl) {
    return putWhen(When.ABSENT, value, value, millis(ttl), hasher.view(key));
  }

  /** Puts a value only if the key is present with the one expected, and returns whether it did. */
  public boolean compareAndSet(long key, byte[] expected, byte[] value) {
    return putWhen(When.EQUAL, expected, value, 0, hasher.view(key));
  }

  /** As {@link #compareAndSet(long, byte[], byte[])}, for text. */
  public boolean compareAndSet(CharSequence key, byte[] expected, byte[] value) {
    return putWhen(When.EQUAL, expected, value, 0, hasher.view(key));
  }

  /** As {@link #compareAndSet(long, byte[], byte[])}, for an array. */
  public boolean compareAndSet(byte[] key, byte[] expected, byte[] value) {
    return putWhen(When.EQUAL, expected, value, 0, hasher.view(key));
  }

  /** As {@link #compareAndSet(long, byte[], byte[])}, for a reusable key. */
  public boolean compareAndSet(Key key, byte[] expected, byte[] value) {
    return putWhen(When.EQUAL, expected, value, 0, hasher.view(key));
  }

  /** As {@link #compareAndSet(long, byte[], byte[])}, for a value that expires after a time. */
  public boolean compareAndSet(long key, byte[] expected, byte[] value, Duration ttl) {
    return putWhen(When.EQUAL, expected, value, millis(ttl), hasher.view(key));
  }

  /** As {@link #compareAndSet(long, byte[], byte[], Duration)}, for text. */
  public boolean compareAndSet(CharSequence key, byte[] expected, byte[] value, Duration ttl) {
    return putWhen(When.EQUAL, expected, value, millis(ttl), hasher.view(key));
  }

  /** As {@link #compareAndSet(long, byte[], byte[], Duration)}, for an array. */
  public boolean compareAndSet(byte[] key, byte[] expected, byte[] value, Duration ttl) {
    return putWhen(When.EQUAL, expected, value, millis(ttl), hasher.view(key));
  }

  /** As {@link #compareAndSet(long, byte[], byte[], Duration)}, for a reusable key. */
  public boolean compareAndSet(Key key, byte[] expected, byte[] value, Duration ttl) {
    return putWhen(When.EQUAL, expected, value, millis(ttl), hasher.view(key));
  }

  /** Removes a key, and returns whether it was there. */
  public boolean remove(long key) {
    return removeKey(hasher.view(key));
  }

  /** As {@link #remove(long)}, for text. */
  public boolean remove(CharSequence key) {
    return removeKey(hasher.view(key));
  }

  /** As {@link #remove(long)}, for an array. */
  public boolean remove(byte[] key) {
    return removeKey(hasher.view(key));
  }

  /** As {@link #remove(long)}, for a reusable key. */
  public boolean remove(Key key) {
    return removeKey(hasher.view(key));
  }

  /** Removes a key only if it has the value expected, and returns whether it did. */
  public boolean remove(long key, byte[] expected) {
    return removeEqual(hasher.view(key), expected);
  }

  /** As {@link #remove(long, byte[])}, for text. */
  public boolean remove(CharSequence key, byte[] expected) {
    return removeEqual(hasher.view(key), expected);
  }

  /** As {@link #remove(long, byte[])}, for an array. */
  public boolean remove(byte[] key, byte[] expected) {
    return removeEqual(hasher.view(key), expected);
  }

  /** As {@link #remove(long, byte[])}, for a reusable key. */
  public boolean remove(Key key, byte[] expected) {
    return removeEqual(hasher.view(key), expected);
  }

  /** Makes a key expire so long from now, and returns whether it was there. */
  public boolean expire(long key, Duration ttl) {
    return expireKey(hasher.view(key), ttl);
  }

  /** As {@link #expire(long, Duration)}, for text. */
  public boolean expire(CharSequence key, Duration ttl) {
    return expireKey(hasher.view(key), ttl);
  }

  /** As {@link #expire(long, Duration)}, for an array. */
  public boolean expire(byte[] key, Duration ttl) {
    return expireKey(hasher.view(key), ttl);
  }

  /** As {@link #expire(long, Duration)}, for a reusable key. */
  public boolean expire(Key key, Duration ttl) {
    return expireKey(hasher.view(key), ttl);
  }

  /**
   * Reads a key, decides and writes, all as one step. Returns whether anything was written. If the
   * updater throws, nothing changes.
   */
  public boolean update(long key, Updater updater) {
    return updateKey(hasher.view(key), updater);
  }

  /** As {@link #update(long, Updater)}, for text. */
  public boolean update(CharSequence key, Updater updater) {
    return updateKey(hasher.view(key), updater);
  }

  /** As {@link #update(long, Updater)}, for an array. */
  public boolean update(byte[] key, Updater updater) {
    return updateKey(hasher.view(key), updater);
  }

  /** As {@link #update(long, Updater)}, for a reusable key. */
  public boolean update(Key key, Updater updater) {
    return updateKey(hasher.view(key), updater);
  }

  /**
   * Updates each key in order, as {@link #update(long, Updater)} would, and returns how many were
   * written. {@link Value#indexInBatch} tells the updater which key it has. If the updater throws
   * after the first key, that is the cause of a {@link StoppedUpdateException}, which says how many
   * keys were done.
   */
  public int updateEach(KeyBatch keys, Updater updater) {
    try (LentValue lent = LentValue.POOL.borrow()) {
      lent.ofBatch = Objects.requireNonNull(updater, "updater");
      return runBatch(hasher.groups(keys), true, UPDATE, lent);
    }
  }

  /**
   * Passes each key and its value to an action once, in no particular order, while writers go on. A
   * key that is added or removed during the call may or may not be passed.
   */
  public void forEach(BiConsumer<? super StoredKey, byte[]> action) {
    forEachItem(item -> action.accept(new StoredKey(item.key()), item.value()));
  }

  /**
   * Passes about {@code count} keys to an action, and returns the cursor for the next call. Start
   * with 0, and stop when it returns 0. A key that is there throughout is passed exactly once,
   * unless a resize makes the scan start again.
   */
  public long scan(long cursor, int count, BiConsumer<? super StoredKey, byte[]> action) {
    return walk(
        walk ->
            walk.scan(
                cursor, count, item -> action.accept(new StoredKey(item.key()), item.value())));
  }

  @Override
  boolean isValid(Item item) {
    return item.valueLength() <= MAX_VALUE_BYTES;
  }

  static int checkLength(int length) {
    if (length > MAX_VALUE_BYTES) {
      throw new IllegalArgumentException(
          "the value is longer than the limit of " + MAX_VALUE_BYTES + " bytes");
    }
    return length;
  }

  private byte @Nullable [] copyOf(KeyView key) {
    try (key) {
      Lookup entry = table().read(key);
      if (!entry.isPresent()) {
        return null;
      }
      int start = entry.valueStart();
      return Arrays.copyOfRange(entry.valueArray(), start, start + entry.valueLength());
    }
  }

  private boolean copyInto(KeyView key, Value into) {
    try (key) {
      into.load(table().read(key));
      return into.isPresent();
    }
  }

  /** The key comes last, so that a bad TTL is refused before the key's view is borrowed. */
  private boolean putWhen(When when, byte[] expected, byte[] value, long ttlMillis, KeyView key) {
    try (key) {
      checkLength(value.length);
      Objects.requireNonNull(expected, "expected");
      while (true) {
        Table table = tableForUpdate();
        Lookup entry = table.readForUpdate(key);
        boolean wanted = when.holds(entry, expected);
        if (!wanted || table.put(entry, deadline(table, entry, ttlMillis), value, value.length)) {
          return wanted;
        }
      }
    }
  }

  private static long millis(Duration ttl) {
    return TableSize.millis("ttl", ttl);
  }

  private boolean removeEqual(KeyView key, byte[] expected) {
    try (key) {
      Objects.requireNonNull(expected, "expected");
      while (true) {
        Table table = tableForUpdate();
        Lookup entry = table.readForUpdate(key);
        boolean wanted = When.EQUAL.holds(entry, expected);
        if (!wanted || table.remove(entry)) {
          return wanted;
        }
      }
    }
  }

  private boolean expireKey(KeyView key, Duration ttl) {
    try (key;
        LentValue lent = LentValue.POOL.borrow()) {
      return change(key, lent, null, millis(ttl));
    }
  }

  private boolean updateKey(KeyView key, Updater updater) {
    try (key;
        LentValue lent = LentValue.POOL.borrow()) {
      return change(key, lent, Objects.requireNonNull(updater, "updater"), 0);
    }
  }

  /** Applies an updater or, with none, a new time to live. */
  private boolean change(KeyView key, LentValue lent, @Nullable Updater updater, long ttlMillis) {
    Value value = lent.value;
    while (true) {
      Table table = tableForUpdate();
      Lookup entry = table.readForUpdate(key);
      lent.table = table;
      value.load(entry);
      if (updater != null) {
        updater.update(value);
      } else {
        value.expireAfter(ttlMillis);
      }
      if (!value.changed || (!value.isPresent() && !entry.isPresent())) {
        return false;
      }
      if (value.isPresent()
          ? table.put(entry, value.deadline, value.array(), value.length())
          : table.remove(entry)) {
        return true;
      }
    }
  }
}
