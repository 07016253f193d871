package io.shmsketch.internal.key;

import io.shmsketch.KeyBatch;
import io.shmsketch.internal.scratch.ScratchPool;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A cursor that hashes a batch of keys a {@linkplain HashGroup group} at a time. It is borrowed
 * from a {@link KeyHasher}, which has already checked every key, and must be closed.
 */
public final class KeyGroups extends HashGroup {
  private static final ScratchPool<KeyGroups> POOL = new ScratchPool<>(KeyGroups::new);

  private final KeyView view = new KeyView();

  @SuppressWarnings("NullAway.Init") // set by borrow, before any use
  private KeyHasher hasher;

  private long @Nullable [] longs;
  private @Nullable KeyBatch batch;
  private int first;
  private int start;
  private int end;

  private KeyGroups() {}

  static KeyGroups borrow(
      KeyHasher hasher, long @Nullable [] longs, @Nullable KeyBatch batch, int from, int to) {
    KeyGroups groups = POOL.borrow();
    groups.hasher = hasher;
    groups.longs = longs;
    groups.batch = batch;
    groups.first = from;
    groups.start = from;
    groups.size = 0;
    groups.end = to;
    return groups;
  }

  /** Hashes the next group, or returns false after the last. */
  public boolean next() {
    start += size;
    size = Math.min(MAX_SIZE, end - start);
    if (longs != null) {
      hasher.hashEach(longs, start, size, hashes);
    } else {
      for (int i = 0; i < size; i++) {
        hashes[i] = hashInBatch(start + i);
      }
    }
    return size > 0;
  }

  /**
   * Returns the key at an index of the caller's arrays. It is valid until the next is asked for.
   */
  public KeyView key(int index) {
    return key(index, longs != null ? hasher.hash(longs[index]) : hashInBatch(index));
  }

  /** As {@link #key(int)}, for a caller that has kept the key's hash. */
  public KeyView key(int index, long hash) {
    if (longs != null) {
      return view.set(longs[index], hash);
    }
    KeyBatch keys = Objects.requireNonNull(batch);
    return view.set(keys.array(), keys.offset(index), keys.length(index), hash);
  }

  /** As {@link #key(int)}, for a key that must be a {@code long}. */
  public long longKey(int index) {
    return longs != null ? longs[index] : key(index).asLong();
  }

  private long hashInBatch(int index) {
    KeyBatch keys = Objects.requireNonNull(batch);
    return hasher.hashArray(keys.array(), keys.offset(index), keys.length(index));
  }

  /** Returns whether the keys at two indices of the caller's arrays are equal. */
  public boolean sameKey(int a, int b) {
    if (longs != null) {
      return longs[a] == longs[b];
    }
    KeyBatch keys = Objects.requireNonNull(batch);
    byte[] bytes = keys.array();
    int atA = keys.offset(a);
    int atB = keys.offset(b);
    return Arrays.equals(bytes, atA, atA + keys.length(a), bytes, atB, atB + keys.length(b));
  }

  /** Returns the index, in the caller's arrays, of the group's first key. */
  public int start() {
    return start;
  }

  /** Returns the index, in the caller's arrays, after the batch's last key. */
  public int end() {
    return end;
  }

  /** Returns how many keys came before this group. */
  public int done() {
    return start - first;
  }

  @Override
  public void close() {
    longs = null; // so that the pool does not keep the caller's keys alive
    batch = null;
    super.close();
  }
}
