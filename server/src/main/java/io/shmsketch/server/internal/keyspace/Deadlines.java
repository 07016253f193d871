package io.shmsketch.server.internal.keyspace;

import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.Value;

/** Converts between a value's time to live and a deadline, which is in milliseconds since 1970. */
public final class Deadlines {
  /** Stands for the deadline of a key that does not exist. */
  public static final long ABSENT = Long.MIN_VALUE;

  private Deadlines() {}

  public static long of(Value value) {
    if (!value.isPresent()) {
      return ABSENT;
    }
    long millis = value.millisToLive();
    return millis == ExactMap.FOREVER ? Keyspace.NEVER : value.now() + millis;
  }

  /** Gives a value a deadline. One in the past removes it. */
  public static void apply(long deadline, Value value) {
    if (deadline == Keyspace.NEVER) {
      value.persist();
    } else {
      value.expireAfter(deadline - value.now());
    }
  }
}
