package io.shmsketch.exact;

import static io.shmsketch.SketchOption.Kind.DURATION;
import static io.shmsketch.internal.table.TableShape.TYPICAL_KEY_BYTES;
import static io.shmsketch.internal.type.CommonOptions.CAPACITY;
import static io.shmsketch.internal.type.CommonOptions.MAX_KEY_BYTES;

import io.shmsketch.SketchOption;
import io.shmsketch.SketchType;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.table.Table;
import io.shmsketch.internal.table.TableShape;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.SizeLimit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The parameters that every table has.
 *
 * @param sizeLimit the limit that was asked for, or 0; see {@link SizeLimit}
 * @param keyRoom the length of key for which the capacity is meant
 * @param grows false for a table inside a map
 */
record TableSize(long capacity, int maxKeyBytes, long sizeLimit, int keyRoom, boolean grows) {
  static final SketchOption TTL =
      new SketchOption("ttl", DURATION, "TIME", "Keys expire this long after they are added.");

  /** The capacity of a table whose options give none. */
  private static final int FIRST_GUESS = 1000;

  /** The most room for a key that a limit on its length can ask for. */
  private static final int MAX_KEY_ROOM = 1024;

  TableSize {
    Checks.inRange("capacity", capacity, 1, Long.MAX_VALUE);
    keyLimit(maxKeyBytes);
    Checks.inRange("key-room", keyRoom, 1, MAX_KEY_ROOM);
  }

  /** Returns the size of a table for typical keys. A tight limit tells how long they are. */
  static TableSize of(long capacity, int maxKeyBytes) {
    int room = maxKeyBytes <= 2 * TYPICAL_KEY_BYTES ? maxKeyBytes : TYPICAL_KEY_BYTES;
    return new TableSize(capacity, maxKeyBytes, 0, room, true);
  }

  static TableSize of(long capacity) {
    return of(capacity, TableShape.DEFAULT_MAX_KEY_BYTES);
  }

  /**
   * Returns the size of a table that starts with room for the longest keys. That matters to one in
   * a caller's buffer, which cannot grow.
   */
  static TableSize forLongest(long capacity, int maxKeyBytes) {
    return new TableSize(capacity, maxKeyBytes, 0, Math.min(maxKeyBytes, MAX_KEY_ROOM), true);
  }

  static TableSize of(SketchType.Options options) {
    return of(
        options.integer(CAPACITY, FIRST_GUESS),
        keyLimit(options.integer(MAX_KEY_BYTES, TableShape.DEFAULT_MAX_KEY_BYTES)));
  }

  /** Returns what a table of release 2 with expiry becomes. Its default limit was 64 bytes. */
  static TableSize ofOld(long capacity, int maxKeyBytes) {
    return maxKeyBytes == Checks.DEFAULT_MAX_KEY_BYTES
        ? of(capacity, maxKeyBytes)
        : forLongest(capacity, maxKeyBytes);
  }

  /**
   * Reads the {@link #parameters} from a header's words, among which a type has so many of its own.
   */
  static TableSize decode(long[] words, int own) {
    return new TableSize(
        words[0],
        keyLimit(words[own + 1]),
        words[own + 2],
        Math.toIntExact(words[own + 3]),
        words[own + 4] != 0);
  }

  /** Returns whether those words are from release 2, which had no room for keys among them. */
  static boolean isOld(long[] words, int own) {
    return words[own + 3] == 0;
  }

  static int keyLimit(long bytes) {
    return Checks.intInRange("max-key-bytes", bytes, 1, TableShape.MAX_KEY_BYTES);
  }

  /** Returns a length of time in milliseconds, and refuses one that would have to be rounded. */
  static long millis(String name, Duration time) {
    long seconds = time.getSeconds();
    if (seconds < 0
        || seconds >= Table.MAX_LIFE_MILLIS / 1000
        || time.isZero()
        || time.getNano() % 1_000_000 != 0) {
      throw new IllegalArgumentException(
          name + " must be whole milliseconds, from 1 ms to 500 years, not " + time);
    }
    return time.toMillis();
  }

  TableSize withCapacity(long other) {
    return new TableSize(other, maxKeyBytes, sizeLimit, keyRoom, grows);
  }

  TableSize withSizeLimit(long bytes) {
    return new TableSize(capacity, maxKeyBytes, SizeLimit.asked(bytes), keyRoom, grows);
  }

  /** A table that cannot grow has room for keys of 64 bytes, if it takes them. */
  TableSize fixed() {
    int room = Math.max(keyRoom, Math.min(maxKeyBytes, Checks.DEFAULT_MAX_KEY_BYTES));
    return new TableSize(capacity, maxKeyBytes, sizeLimit, room, false);
  }

  TableShape shape(int valueBytes) {
    return TableShape.ofEven(capacity, keyRoom, valueBytes, grows);
  }

  /** Returns the header's parameters, with a type's own after the capacity. */
  List<Parameter> parameters(Parameter... own) {
    List<Parameter> all = oldParameters(own);
    all.add(Parameter.asked("size-limit", sizeLimit));
    all.add(Parameter.derived("key-room", keyRoom));
    all.add(Parameter.derived("grows", grows ? 1 : 0));
    return all;
  }

  /** Returns those of the {@link #parameters} that release 2 had. */
  List<Parameter> oldParameters(Parameter... own) {
    List<Parameter> all = new ArrayList<>();
    all.add(Parameter.asked("capacity", capacity));
    all.addAll(List.of(own));
    all.add(Parameter.asked("max-key-bytes", maxKeyBytes));
    return all;
  }
}
