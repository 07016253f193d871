package io.shmsketch.internal.window;

import io.shmsketch.Health;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.memory.Memory;
import java.util.Objects;
import org.agrona.BitUtil;
import org.agrona.concurrent.EpochClock;
import org.agrona.concurrent.SystemEpochClock;
import org.jspecify.annotations.Nullable;

/**
 * The time that all users of an expiring structure agree on. The <em>recorded</em> time is a word
 * of shared memory, which an update advances from its own clock, and which never goes back. A query
 * answers for the later of that time and its clock's, but records nothing. So whatever frees space
 * or copies a structure must go by the recorded time, and then looking changes no later answer.
 *
 * <p>One wrong clock could expire everybody's data and then hold time still. Two rules prevent
 * that. Both consult the system clock, which all processes of a machine share, and only when a
 * reading is in a new tick or far behind, so most calls never do.
 *
 * <ul>
 *   <li>A reading that is ahead of the system clock by more than a tolerance is refused.
 *   <li>If the recorded time is that far ahead, the system clock has stepped back. An update then
 *       raises the <em>shift</em>, a second shared word that is added to every reading, so that
 *       time goes on from where it was. A caller's own clock may be behind by any amount, and that
 *       never changes the shift.
 * </ul>
 *
 * <p>On <em>event time</em> there is no system clock and no shift, and only a reading that cannot
 * be milliseconds is refused.
 *
 * <p>Each of the two words changes by one CAS and only rises, so a killed writer leaves nothing to
 * repair and a stopped one fails its CAS. A time is in milliseconds since 1970, except that {@link
 * WindowClock} has longer ticks and its own way to number them.
 */
public sealed class SharedClock permits WindowClock {
  /** The shared words have a cache line to themselves. */
  public static final int BYTES = BitUtil.CACHE_LINE_LENGTH;

  /** Every time in milliseconds is below this, which is in the year 2527. */
  public static final long LIMIT_MILLIS = 1L << 44;

  /** The clock of a handle on event time that was given none. It never passes the recorded time. */
  public static final EpochClock NONE = () -> 0;

  /** The start of the year 2100, until which a window's tags never repeat. */
  private static final long LATEST_EVENT_MILLIS = 4_102_444_800_000L;

  private static final long MILLISECOND_TOLERANCE = 100;
  private static final int MAX_ALIGNMENT_ATTEMPTS = 3;

  final Memory memory;
  final long timeOffset;
  final long tickMillis;
  private final long toleranceMillis;

  /** How far a reading may be behind the recorded time without suggesting a step back. */
  private final long lagMillis;

  /** Null on event time. */
  private final @Nullable EpochClock systemClock;

  /** Null unless the structure is in a map that may forget it. */
  final @Nullable Lease lease;

  /**
   * The clock whose shift this one uses. That is itself, or its map's: were each window to notice a
   * step back by itself, the times of a map's keys would drift apart, and live ones be forgotten.
   */
  private final SharedClock shifter;

  private final Memory shiftMemory;
  private final long shiftOffset;

  /**
   * The last tick after the recorded one that a query was allowed. While nobody updates, this
   * spares queries the system clock. Threads share it without order, since it is checked on use.
   */
  private long lastQueried;

  /** Uses the {@link #BYTES} bytes at {@code base}, which start as zeros. */
  public SharedClock(Memory memory, long base, boolean onEventTime) {
    this(memory, base, 1, MILLISECOND_TOLERANCE, systemClockUnless(onEventTime), null);
  }

  SharedClock(
      Memory memory,
      long base,
      long tickMillis,
      long toleranceMillis,
      @Nullable EpochClock systemClock,
      @Nullable Lease lease) {
    this.lease = lease;
    this.shifter = lease == null ? this : lease.mapTime();
    this.shiftMemory = lease == null ? memory : shifter.memory;
    this.shiftOffset = (lease == null ? base : shifter.timeOffset) + Long.BYTES;
    this.memory = memory;
    this.timeOffset = base;
    this.tickMillis = tickMillis;
    this.toleranceMillis = toleranceMillis;
    this.lagMillis = systemClock == null ? Long.MAX_VALUE / 2 : toleranceMillis;
    this.systemClock = systemClock;
  }

  static @Nullable EpochClock systemClockUnless(boolean onEventTime) {
    return onEventTime ? null : SystemEpochClock.INSTANCE;
  }

  /** Returns the time of the latest update, without reading a clock. */
  public final long recorded() {
    long time = checked(memory.getVolatile(timeOffset));
    if (lease != null && !lease.isHeld()) {
      throw Lease.Lost.INSTANCE;
    }
    return time;
  }

  /** Advances the recorded time to one that another clock has admitted, and returns it. */
  public final long record(long millis) {
    long wanted = timeAt(millis);
    while (true) {
      long recorded = recorded();
      if (wanted <= recorded || memory.compareAndSetAtomically(timeOffset, recorded, wanted)) {
        return Math.max(wanted, recorded);
      }
    }
  }

  /** Returns a clock on the same words that checks readings against the system clock. */
  public final SharedClock onSystemTime(long toleranceMillis) {
    return new SharedClock(memory, timeOffset, 1, toleranceMillis, SystemEpochClock.INSTANCE, null);
  }

  /**
   * Advances the recorded time to a clock, and returns it. That takes a write once in each tick.
   *
   * @throws IllegalStateException if the clock is refused; nothing has changed
   */
  public final long forUpdate(EpochClock clock) {
    return forUpdate(clock, recorded());
  }

  final long forUpdate(EpochClock clock, long recorded) {
    long start = startOf(recorded) - shiftMemory.getPlain(shiftOffset);
    long reading = clock.time();
    return reading < start + tickMillis && reading >= start - lagMillis
        ? recorded
        : advance(clock, reading);
  }

  /**
   * Returns the time that an update would record, and writes nothing.
   *
   * @throws IllegalStateException if the clock is refused
   */
  public final long forQuery(EpochClock clock) {
    long recorded = recorded();
    long shift = shiftMemory.getPlain(shiftOffset);
    long reading = clock.time();
    if (reading < startOf(recorded) - shift + tickMillis) {
      return recorded;
    }
    long last = lastQueried;
    long start = startOf(last) - shift;
    return reading >= start && reading < start + tickMillis ? last : lookAhead(clock, reading);
  }

  private long lookAhead(EpochClock clock, long reading) {
    long shift = shift();
    long recorded = recorded();
    long latest = latestMillis(recorded);
    long time = Math.max(recorded, timeAt(admit(clock, reading, latest, systemTime()) + shift));
    lastQueried = time;
    return time;
  }

  private long advance(EpochClock clock, long reading) {
    while (true) {
      // The system clock is read last. Otherwise a thread that paused after reading it would take
      // the progress of others for a step back.
      long shift = shift();
      long recorded = recorded();
      long latest = latestMillis(recorded);
      long system = systemTime();
      long wanted = timeAt(admit(clock, reading, latest, system) + shift);
      if (hasSteppedBack(latest, system + shift)) {
        shiftMemory.compareAndSetAtomically(shiftOffset, shift, latest - system);
      } else if (wanted <= recorded) {
        return recorded;
      } else {
        if (clock instanceof InnerClock inner) {
          inner.advanceOuterTo(startOf(wanted));
        }
        if (lease != null) {
          lease.renew(startOf(wanted));
        }
        if (memory.compareAndSetAtomically(timeOffset, recorded, wanted)) {
          return wanted;
        }
      }
    }
  }

  /** Returns the latest time that has been recorded with this clock's shift. */
  private long latestMillis(long recorded) {
    return lease == null ? startOf(recorded) : shifter.recorded();
  }

  /** Returns the milliseconds that a reading stands for, before the shift, or refuses it. */
  private long admit(EpochClock clock, long reading, long latest, long system) {
    if (systemClock == null) {
      if (reading >= LATEST_EVENT_MILLIS) {
        throw refusal(reading, "after the year 2099");
      }
    } else if (clock == systemClock) {
      return system;
    } else if (reading > system + toleranceMillis) {
      // Just after a step back, a cached clock still shows a time that the sketch has seen.
      if (reading < latest + tickMillis + toleranceMillis) {
        return system;
      }
      throw refusal(reading, (reading - system) + " ms ahead of the system clock");
    }
    return Math.max(0, reading);
  }

  private static IllegalStateException refusal(long reading, String problem) {
    return new IllegalStateException(
        "the clock reads %d, which is %s; it is wrong, or is not milliseconds since 1970"
            .formatted(reading, problem));
  }

  private boolean hasSteppedBack(long latest, long shiftedSystemTime) {
    return systemClock != null && latest > shiftedSystemTime + toleranceMillis;
  }

  private long systemTime() {
    return systemClock == null ? 0 : Math.max(0, systemClock.time());
  }

  private long shift() {
    long shift = shiftMemory.getVolatile(shiftOffset);
    if (shift < 0 || shift > latestMillis(recorded())) {
      throw new SketchDamagedException("an impossible shift of its time");
    }
    return shift;
  }

  /** Gives the words at an offset, which nobody else can see yet, this time and shift. */
  public final void copyTo(Memory target, long base) {
    target.putPlain(base + Long.BYTES, lease == null ? shift() : 0);
    target.putPlain(base, recorded());
  }

  /**
   * How the times of a merge's source stand to those of its target.
   *
   * @param time the target's time once the merge has begun
   * @param sourceTime the time for which the source is read
   * @param offsetMillis what to add to a moment of the source, such as a deadline
   */
  public record Alignment(long time, long sourceTime, long offsetMillis) {}

  /**
   * Plans a merge, and writes nothing. Two sketches on the system clock may come from machines
   * whose clocks differ, so what they hold keeps its age. If either is on event time it keeps its
   * date instead, and a target on event time moves on to its source's time.
   */
  public final Alignment align(EpochClock clock, SharedClock source, EpochClock sourceClock) {
    long theirs;
    long mine;
    int attempts = 0;
    do { // A tick that ended between the two readings would put every age out by one.
      theirs = source.forQuery(sourceClock);
      mine = forQuery(clock);
    } while (source.forQuery(sourceClock) != theirs && ++attempts < MAX_ALIGNMENT_ATTEMPTS);
    if (systemClock != null && source.systemClock != null) {
      return new Alignment(mine, theirs, startOf(mine) - source.startOf(theirs));
    }
    long offset = shift() - source.shift();
    if (systemClock == null) {
      mine = Math.max(mine, timeAt(admit(clock, source.startOf(theirs) + offset, 0, 0)));
    }
    return new Alignment(mine, theirs, offset);
  }

  /** As {@link #forUpdate}, at the start of a merge. */
  public final long forMerge(EpochClock clock, Alignment plan) {
    return systemClock == null ? advance(clock, startOf(plan.time)) : forUpdate(clock);
  }

  /** Reports a handle whose clock is too far behind the recorded time to move it. */
  public final Health health(EpochClock clock) {
    long shift = shift();
    long ahead = startOf(forQuery(clock)) - shift - Math.max(0, clock.time());
    if (ahead <= toleranceMillis || Objects.equals(clock, NONE)) {
      return Health.OK;
    }
    if (hasSteppedBack(latestMillis(recorded()), systemTime() + shift)) {
      return new Health(
          Health.Status.WARNING,
          "its time is ahead of the system clock, so nothing expires; the next update sets it right");
    }
    return new Health(
        statusWhenAheadBy(ahead),
        "its time is %d ms ahead of this handle's clock, which expires nothing until it gets there; correct the clock"
            .formatted(ahead));
  }

  Health.Status statusWhenAheadBy(long millis) {
    return Health.Status.WARNING;
  }

  /** Returns the first millisecond of a tick. */
  long startOf(long time) {
    return time;
  }

  /** Returns the tick of a millisecond. */
  long timeAt(long millis) {
    return checked(millis);
  }

  long checked(long time) {
    if (time < 0 || time >= LIMIT_MILLIS) {
      throw new SketchDamagedException("an impossible time");
    }
    return time;
  }
}
