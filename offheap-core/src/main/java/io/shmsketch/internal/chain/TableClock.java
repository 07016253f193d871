package io.shmsketch.internal.chain;

import static io.shmsketch.internal.chain.ExpiringShape.SHIFT_OFFSET;
import static io.shmsketch.internal.chain.ExpiringShape.TIME_OFFSET;

import io.shmsketch.Health;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.memory.Memory;
import java.util.Objects;
import org.agrona.concurrent.EpochClock;

/**
 * The time, to the millisecond, that all users of an expiring table agree on. It is a word of
 * shared memory, which any writer advances from its own clock, and which never goes back.
 *
 * <p>It has the two rules of {@link io.shmsketch.internal.window.WindowClock}, with {@link
 * #TOLERANCE_MILLIS} in place of a slice. A reading further than that ahead of the system clock is
 * refused. If the shared time is further than that ahead, the system clock has stepped back, and a
 * writer raises the <em>shift</em> that is added to every reading, so that time goes on.
 */
public final class TableClock {
  static final long TOLERANCE_MILLIS = 100;

  /** Every deadline must fit its claim word. */
  private static final long TIME_LIMIT = SlotRing.DEADLINE_LIMIT - ExpiringShape.MAX_LIFE_MILLIS;

  private final Memory memory;
  private final long body;
  private final EpochClock clock;
  private final EpochClock systemClock;

  /**
   * Uses the time words of an expiring table.
   *
   * @param clock the caller's clock
   * @param systemClock the clock against which the caller's is checked
   */
  public TableClock(Memory memory, long body, EpochClock clock, EpochClock systemClock) {
    this.memory = memory;
    this.body = body;
    this.clock = Objects.requireNonNull(clock, "clock");
    this.systemClock = systemClock;
  }

  /**
   * Returns the shared time, after advancing it to the clock. A read-only handle cannot do that,
   * and gets the time that it would have set.
   *
   * @throws IllegalStateException if the clock is refused; nothing has changed
   */
  public long now() {
    long stored = stored();
    long reading = clock.time();
    long lag = stored - (reading + memory.getPlain(body + SHIFT_OFFSET));
    return lag >= 0 && lag <= TOLERANCE_MILLIS ? stored : reconcile(reading);
  }

  /** Returns the shared time, without reading a clock. */
  public long stored() {
    long time = memory.getVolatile(body + TIME_OFFSET);
    if (time < 0 || time >= TIME_LIMIT) {
      throw new SketchDamagedException("an impossible time");
    }
    return time;
  }

  /** Queries come here too, so even beside a single writer both words change atomically. */
  private long reconcile(long callersReading) {
    while (true) {
      // The system clock is read last. Otherwise a thread that paused after reading it would take
      // the progress of others for a step back.
      long shift = shift();
      long stored = stored();
      long system = Math.max(0, systemClock.time());
      long reading = clock == systemClock ? system : Math.max(0, callersReading);
      if (reading > system + TOLERANCE_MILLIS) {
        // Just after a step back, a cached clock still shows the old time, which does no harm.
        if (Math.abs(reading - stored) <= TOLERANCE_MILLIS) {
          return stored;
        }
        throw new IllegalStateException(
            "the clock is %d ms ahead of the system clock; it is wrong, or is not milliseconds since 1970"
                .formatted(reading - system));
      }
      long wanted = Math.max(stored, reading + shift);
      if (wanted >= TIME_LIMIT) {
        throw new SketchDamagedException("an impossible shift of its time");
      }
      if (memory.isReadOnly()) {
        return wanted;
      }
      if (stored > system + shift + TOLERANCE_MILLIS) {
        memory.compareAndSetAtomically(body + SHIFT_OFFSET, shift, stored - system);
      } else if (wanted == stored
          || memory.compareAndSetAtomically(body + TIME_OFFSET, stored, wanted)) {
        return wanted;
      }
    }
  }

  private long shift() {
    long shift = memory.getVolatile(body + SHIFT_OFFSET);
    if (shift < 0 || shift > stored()) {
      throw new SketchDamagedException("an impossible shift of its time");
    }
    return shift;
  }

  /** Gives a table that nobody else can see yet the time and shift of this one. */
  void copyTo(Memory target, long targetBody) {
    target.putPlain(targetBody + SHIFT_OFFSET, shift());
    target.putPlain(targetBody + TIME_OFFSET, stored());
  }

  /** Reports a handle whose clock is too far behind the table to move it. */
  Health health() {
    long ahead = now() - shift() - Math.max(0, clock.time());
    if (ahead <= TOLERANCE_MILLIS) {
      return Health.OK;
    }
    return new Health(
        Health.Status.WARNING,
        clock == systemClock
            ? "its time is ahead of the system clock; any call on a writable handle sets it right"
            : "its time is %d ms ahead of this handle's clock, which expires nothing until it gets there; correct the clock"
                .formatted(ahead));
  }
}
