package io.shmsketch.internal.table;

import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import java.util.Arrays;

/** An entry that a {@link Walk} has met, as two ranges of one array. */
@SuppressWarnings("ArrayRecordComponent") // it is only passed along, and never compared
public record Item(
    byte[] bytes, int keyStart, int keyLength, int valueStart, int valueLength, long deadline) {
  /** Returns an item whose value is some words. */
  public static Item of(byte[] key, long deadline, long... words) {
    byte[] both = Arrays.copyOf(key, key.length + words.length * Long.BYTES);
    for (int i = 0; i < words.length; i++) {
      Entries.putWord(both, key.length + i * Long.BYTES, words[i]);
    }
    return new Item(both, 0, key.length, key.length, words.length * Long.BYTES, deadline);
  }

  public byte[] key() {
    return Arrays.copyOfRange(bytes, keyStart, keyStart + keyLength);
  }

  /** Makes a view show the key, hashed for a table that may have another seed, and returns it. */
  public KeyView keyInto(KeyView view, KeyHasher hasher) {
    return view.set(bytes, keyStart, keyLength, hasher.hashStored(bytes, keyStart, keyLength));
  }

  public byte[] value() {
    return Arrays.copyOfRange(bytes, valueStart, valueStart + valueLength);
  }

  /** Returns a value that must be one word. */
  public long word() {
    if (valueLength != Long.BYTES) {
      throw Blocks.damaged();
    }
    return Entries.word(bytes, valueStart);
  }
}
