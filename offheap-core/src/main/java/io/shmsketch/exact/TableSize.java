package io.shmsketch.exact;

import static io.shmsketch.SketchOption.Kind.DURATION;
import static io.shmsketch.internal.type.CommonOptions.CAPACITY;
import static io.shmsketch.internal.type.CommonOptions.MAX_KEY_BYTES;

import io.shmsketch.SketchOption;
import io.shmsketch.SketchType;
import io.shmsketch.internal.chain.ExpiringShape;
import io.shmsketch.internal.chain.ExpiringTable;
import io.shmsketch.internal.chain.GrowingShape;
import io.shmsketch.internal.chain.GrowingTable;
import io.shmsketch.internal.chain.HomeShape;
import io.shmsketch.internal.chain.TableClock;
import io.shmsketch.internal.chain.WordTable;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Parameter;
import java.time.Duration;
import java.util.List;
import org.agrona.concurrent.EpochClock;
import org.agrona.concurrent.SystemEpochClock;

/**
 * The parameters of a table of either kind.
 *
 * @param ttlMillis 0 for a table that grows
 */
record TableSize(long capacity, long ttlMillis, int maxKeyBytes) {
  /** A growing table stores each key at its own length, so a generous limit costs nothing. */
  static final int GROWING_MAX_KEY_BYTES = 1024;

  private static final SketchOption TTL =
      new SketchOption("ttl", DURATION, "TIME", "Keys expire this long after they are added.");

  static final List<SketchOption> OPTIONS = List.of(CAPACITY, TTL, MAX_KEY_BYTES);

  static TableSize of(SketchType.Options options) {
    long capacity = options.integer(CAPACITY);
    if (options.has(TTL)) {
      return new TableSize(
          capacity, millis("ttl", options.duration(TTL)), CommonOptions.maxKeyBytes(options));
    }
    return new TableSize(
        capacity, 0, keyLimit(options.integer(MAX_KEY_BYTES, GROWING_MAX_KEY_BYTES)));
  }

  /** Reads the {@link #parameters} from a header's words. */
  static TableSize decode(long[] words) {
    return new TableSize(words[0], words[1], keyLimit(words[2]));
  }

  private static int keyLimit(long bytes) {
    return Checks.intInRange("max-key-bytes", bytes, 1, GrowingShape.MAX_KEY_BYTES);
  }

  /** Returns a length of time in milliseconds, and refuses one that would have to be rounded. */
  static long millis(String name, Duration time) {
    if (time.compareTo(Duration.ofMillis(1)) < 0
        || time.compareTo(Duration.ofMillis(ExpiringShape.MAX_LIFE_MILLIS)) > 0
        || !time.equals(Duration.ofMillis(time.toMillis()))) {
      throw new IllegalArgumentException(
          name + " must be whole milliseconds, from 1 ms to 20 years, not " + time);
    }
    return time.toMillis();
  }

  TableSize withCapacity(long other) {
    return new TableSize(other, ttlMillis, maxKeyBytes);
  }

  boolean grows() {
    return ttlMillis == 0;
  }

  List<Parameter> parameters() {
    return List.of(
        Parameter.asked("capacity", capacity),
        Parameter.asked("ttl-ms", ttlMillis),
        Parameter.asked("max-key-bytes", maxKeyBytes));
  }

  /** Returns the size of the body, or throws if a parameter is out of range. */
  long bodyBytes() {
    return grows() ? growing().bodyBytes() : expiring().bodyBytes();
  }

  /** Returns a phrase that says for how many keys, and for how long, the answers are exact. */
  String reach() {
    return grows()
        ? "for any number of keys"
        : "for %d new keys in any %d ms, each of which lives that long"
            .formatted(capacity, ttlMillis);
  }

  WordTable attach(Memory memory, long body, KeyHasher hasher, long seed, EpochClock clock) {
    if (grows()) {
      return new GrowingTable(memory, growing(), hasher);
    }
    TableClock time = new TableClock(memory, body, clock, SystemEpochClock.INSTANCE);
    return new ExpiringTable(memory, body, expiring(), hasher, seed, time);
  }

  private HomeShape growing() {
    return new HomeShape(capacity, maxKeyBytes);
  }

  private ExpiringShape expiring() {
    return new ExpiringShape(capacity, ttlMillis, maxKeyBytes);
  }
}
