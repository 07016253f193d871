package io.shmsketch.internal.chain;

import io.shmsketch.Health;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A table that gives each key a {@link ValueWord}, whether it grows or expires. A key may have
 * several records, of which only the newest counts.
 */
public interface WordTable {
  /** What {@link #add} returns when it has added a record. */
  long ADDED = -1;

  /** Returns a key's newest record, or {@link Chains#NONE}. */
  long find(KeyView key);

  /**
   * Adds a record and returns {@link #ADDED}, if the key's newest is {@code replaced}. Otherwise
   * returns the newest. Either may be {@link Chains#NONE}.
   *
   * @param continues whether the new record expires with the one that it replaces
   */
  long add(KeyView key, long replaced, long word, int band, boolean continues);

  /** Returns a record's band. That is valid if a later {@link #load} finds the key not removed. */
  int band(long record);

  /** Returns a record's word. One whose space has been reused reads as removed and closed. */
  long load(long record);

  boolean compareAndSet(long record, long expected, long word);

  /** Returns whether a removed key's record would serve as well as a new one, if added again. */
  boolean canRevive(long record);

  /** Starts the cache misses of a group, so that they overlap. */
  void prefetch(HashGroup group);

  /** Visits the newest record of each key, once. It may say that the key is removed. */
  void forEach(LongConsumer visitor);

  /** Returns a copy of a record's key, or null if its space has been reused. */
  byte @Nullable [] keyOf(long record);

  /** Seals every head. Anyone may repeat this. */
  void sealHeads();

  /** Stops all updates for good. Anyone may repeat this, and must if a call did not return. */
  default void freeze() {
    sealHeads(); // This comes first, or a closed word could still be given a successor.
    forEach(
        record -> {
          long word = load(record);
          while (!ValueWord.isClosed(word)
              && !compareAndSet(record, word, ValueWord.closed(word))) {
            word = load(record);
          }
        });
  }

  /** Returns the length of the whole sketch. */
  long length();

  /** Copies the live keys to zeroed memory of a size that {@link #length} gave. Writers go on. */
  void copyTo(Memory target, long targetBody);

  /** Copies the live keys of a frozen table to an empty one of its kind that nobody else sees. */
  void copyTo(WordTable target);

  /** Does the next growth ahead of need. Returns false if there can be none. */
  boolean prepareGrowth();

  /** Returns the share of the space for records that is in use. */
  double fill();

  Health health();

  /** Throws if an invariant is broken. Writers may be active. */
  void verify();
}
