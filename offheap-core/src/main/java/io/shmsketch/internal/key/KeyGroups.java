package io.shmsketch.internal.key;

import io.shmsketch.KeyBatch;
import io.shmsketch.Sketch;
import io.shmsketch.internal.check.Checks;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A cursor that hashes a batch a group at a time. Each thread has one cursor, so batches do not
 * nest.
 */
public final class KeyGroups extends HashGroup {

  private static final ThreadLocal<KeyGroups> LOCAL = ThreadLocal.withInitial(KeyGroups::new);

  private @Nullable KeyHasher hasher;
  private long @Nullable [] longs;
  private @Nullable KeyBatch batch;
  private int first;
  private int start;

  private int end;

  private KeyGroups() {}

  static KeyGroups open(
      KeyHasher hasher, long @Nullable [] longs, @Nullable KeyBatch batch, int from, int to) {
    KeyGroups groups = LOCAL.get();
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
    KeyHasher hasher = this.hasher;
    if (size == 0 || hasher == null) {
      longs = null; // do not keep the caller's keys alive
      batch = null;
      return false;
    }
    if (longs != null) {
      hasher.hashEach(longs, start, size, hashes);
    } else if (batch != null) {
      for (int i = 0; i < size; i++) {
        hashes[i] =
            hasher.hashArray(batch.array(), batch.offset(start + i), batch.length(start + i));
      }
    }
    return true;
  }

  /** Returns the key at an index of the caller's arrays. Valid until the last group is done. */
  public KeyView key(int index, int limit) {
    return longs != null
        ? KeyView.of(longs[index], limit)
        : KeyView.of(Objects.requireNonNull(batch), index, limit);
  }

  /** As {@link #key}, for a key that must be a {@code long}. */
  public long longKey(int index) {
    return longs != null ? longs[index] : key(index, Sketch.MAX_KEY_BYTES).asLong();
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

  /** Checks every key's length, so that a batch with a bad one changes nothing. */
  public void requireKeysWithin(int limit) {
    for (int i = first; i < end; i++) {
      Checks.keyLength(batch == null ? Long.BYTES : batch.length(i), limit);
    }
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
}
