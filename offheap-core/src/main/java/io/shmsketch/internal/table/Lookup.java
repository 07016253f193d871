package io.shmsketch.internal.table;

import io.shmsketch.internal.key.KeyView;
import java.util.Arrays;
import org.agrona.BitUtil;

/**
 * What a table last said about one key. It is a private copy, which stays as it is whatever other
 * threads do. {@link Table} fills it, and uses it to make the next update conditional.
 */
public final class Lookup {
  static final int ABSENT = -1;
  static final long NO_TIME = -1;

  final KeyView key;
  final Bucket bucket = new Bucket();

  /** The key's slot at home, or else its offset in the bucket's copy, even if it has expired. */
  int at;

  /** The first word of its entry. */
  long first;

  /** Where its value is in the array of the bucket's copy, unless that is outside. */
  private int valueStart;

  boolean present;

  /** The time of the read, or {@link #NO_TIME} if nothing has needed it yet. */
  long time;

  /** The key and value of an entry that is outside. */
  byte[] outside = new byte[0];

  int outsideLength;

  /** How long its thread has waited for room since it last wrote a block. */
  long pausedNanos;

  private byte[] draft = new byte[64];

  private Lookup(KeyView key) {
    this.key = key;
  }

  /** Returns the entry that goes with a view, and so is borrowed along with it. */
  static Lookup of(KeyView key) {
    if (key.companion instanceof Lookup entry) {
      return entry;
    }
    Lookup entry = new Lookup(key);
    key.companion = entry;
    return entry;
  }

  void found(int at, long first, int valueStart) {
    this.at = at;
    this.first = first;
    this.valueStart = valueStart;
    this.present = true;
  }

  void foundNothing() {
    this.at = ABSENT;
    this.first = Entries.NEVER;
    this.present = false;
  }

  /** Looks for the key in the bucket's copy, from an offset on. */
  void findInCopy(int from) {
    Entries entries = bucket.entries;
    int entry = entries.find(key, from);
    if (entry == ABSENT) {
      foundNothing();
    } else {
      found(entry, entries.first(entry), entries.valueStart(entry));
    }
  }

  public boolean isPresent() {
    return present;
  }

  /** Returns the first time at which a present key has expired, or {@link Table#NEVER}. */
  public long deadline() {
    return first & Entries.NEVER;
  }

  /** Returns the time of the read, which is known if the key has a deadline, or else -1. */
  public long timeIfRead() {
    return time;
  }

  public int valueLength() {
    return isOutside() ? outsideLength - key.length() : Entries.valueLengthIn(first);
  }

  /** Returns the array that has the value, from {@link #valueStart}. */
  public byte[] valueArray() {
    return isOutside() ? outside : bucket.entries.bytes;
  }

  public int valueStart() {
    return isOutside() ? key.length() : valueStart;
  }

  /** Returns one of the words of a value, which a damaged table may lack. */
  public long word(int index) {
    if ((index + 1) * Long.BYTES > valueLength()) {
      throw Blocks.damaged();
    }
    return Entries.word(valueArray(), valueStart() + index * Long.BYTES);
  }

  public boolean valueEquals(byte[] other) {
    int start = valueStart();
    return Arrays.equals(valueArray(), start, start + valueLength(), other, 0, other.length);
  }

  /** Sets a word of the value that {@link Table#putDraft} will store. */
  public void draft(int index, long word) {
    if ((index + 1) * Long.BYTES > draft.length) {
      draft = Arrays.copyOf(draft, BitUtil.findNextPositivePowerOfTwo((index + 1) * Long.BYTES));
    }
    Entries.putWord(draft, index * Long.BYTES, word);
  }

  public long drafted(int index) {
    return Entries.word(draft, index * Long.BYTES);
  }

  byte[] draft() {
    return draft;
  }

  boolean isOutside() {
    return first < 0;
  }

  /** Makes room for a key and value, and forgets those that were there. */
  byte[] reserveOutside(int bytes) {
    if (bytes > outside.length) {
      outside = new byte[BitUtil.findNextPositivePowerOfTwo(bytes)];
    }
    return outside;
  }
}
