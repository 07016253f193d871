package io.shmsketch.server.internal.command.exact;

import io.shmsketch.exact.ExactMap;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.keyspace.Deadlines;
import io.shmsketch.server.internal.keyspace.Keyspace;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** The four ways to spell a deadline, named as the options of {@code SET} are. */
public enum Expiry {
  EX(1000, true),
  PX(1, true),
  EXAT(1000, false),
  PXAT(1, false);

  /** A table keeps a key for up to 500 years. */
  private static final int LAST_YEAR = 2500;

  private static final long LATEST = LocalDate.of(LAST_YEAR, 1, 1).toEpochDay() * 86_400_000 - 1;
  private static final Expiry[] ALL = values();

  private final long unitMillis;
  private final boolean fromNow;

  Expiry(long unitMillis, boolean fromNow) {
    this.unitMillis = unitMillis;
    this.fromNow = fromNow;
  }

  static @Nullable Expiry named(Bytes word) {
    for (Expiry each : ALL) {
      if (word.is(each.name())) {
        return each;
      }
    }
    return null;
  }

  /** Reads a deadline from a word that must be at least {@code min}. */
  long read(Call call, int index, long min) {
    long amount = Numbers.integer(call.word(index));
    try {
      long now = fromNow ? System.currentTimeMillis() : 0;
      long deadline = Math.addExact(Math.multiplyExact(amount, unitMillis), now);
      if (deadline > LATEST) {
        throw new Refusal("ERR a deadline must be before the year " + LAST_YEAR);
      }
      if (amount >= min) {
        return Math.max(0, deadline);
      }
    } catch (ArithmeticException tooFar) {
      // It is refused below.
    }
    throw new Refusal(
        "ERR invalid expire time in '" + call.command().lowerCaseName() + "' command");
  }

  /** Spells a deadline as {@code TTL} and its family do. */
  long spell(long deadline) {
    if (deadline == Deadlines.ABSENT || deadline == Keyspace.NEVER) {
      return deadline == Deadlines.ABSENT ? -2 : -1;
    }
    long millis = Math.max(0, deadline - (fromNow ? System.currentTimeMillis() : 0));
    return millis / unitMillis + (2 * (millis % unitMillis) >= unitMillis ? 1 : 0);
  }

  /** The options of {@code EXPIRE} that make it depend on the deadline that a key has. */
  record Condition(boolean ifNone, boolean ifAny, boolean ifLater, boolean ifSooner) {
    static final Condition IF_ANY = new Condition(false, true, false, false);

    /** Reads the words from {@code first} up to {@code end}. */
    static Condition read(Call call, int first, int end) {
      boolean nx = false;
      boolean xx = false;
      boolean gt = false;
      boolean lt = false;
      for (int i = first; i < end; i++) {
        switch (call.word(i).keyword()) {
          case "NX" -> nx = true;
          case "XX" -> xx = true;
          case "GT" -> gt = true;
          case "LT" -> lt = true;
          default -> throw new Refusal("ERR Unsupported option " + call.word(i).quoted());
        }
      }
      if (nx && (xx || gt || lt)) {
        throw new Refusal("ERR NX and XX, GT or LT options at the same time are not compatible");
      }
      if (gt && lt) {
        throw new Refusal("ERR GT and LT options at the same time are not compatible");
      }
      return new Condition(nx, xx, gt, lt);
    }

    boolean allows(long current, long wanted) {
      return current != Deadlines.ABSENT
          && (current == Keyspace.NEVER ? !ifAny : !ifNone)
          && (!ifLater || wanted > current)
          && (!ifSooner || wanted < current);
    }

    /** Changes the deadline of a table's key if this allows, and returns whether it did. */
    boolean expire(ExactMap table, Bytes key, long deadline) {
      return table.update(
          key.key(),
          value -> {
            if (allows(Deadlines.of(value), deadline)) {
              Deadlines.apply(deadline, value);
            }
          });
    }
  }
}
