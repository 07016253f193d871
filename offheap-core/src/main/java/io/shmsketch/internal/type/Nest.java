package io.shmsketch.internal.type;

import io.shmsketch.Sketch;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.window.InnerClock;
import io.shmsketch.internal.window.SharedClock;
import io.shmsketch.internal.window.WindowClock;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * Makes handles on <em>inner</em> sketches, which are bodies without headers inside the body of
 * another sketch, their <em>owner</em>.
 *
 * <p>A handle is told where its body starts, so any structure of fixed size can be an inner one
 * without knowing it. Zeros are an empty body for all of those. What a header would say comes from
 * the owner's, and all inner handles share one spec and one hasher to keep them small.
 */
public final class Nest<T extends Sketch> {
  final Handle owner;
  final KeyHasher hasher;

  private final Header header;
  private final Layout<T> layout;
  private final EpochClock clock;

  /** The time of an owner on event time, which all its sketches share. Otherwise null. */
  private final @Nullable SharedClock ownersTime;

  /**
   * Serves the sketches of {@code spec} in {@code owner}, which have been given no clock.
   *
   * @param ownersTime the time that the owner records, if it has one
   */
  public Nest(Handle owner, Spec<T> spec, @Nullable SharedClock ownersTime) {
    this.owner = owner;
    this.hasher = spec.newHasher();
    this.header = new Header(spec, owner.identity);
    this.layout = spec.layout();
    this.ownersTime = spec.isOnEventTime() ? ownersTime : null;
    this.clock = clockFor(spec.defaultClock());
  }

  private Nest(Nest<T> other, EpochClock clock) {
    this.owner = other.owner;
    this.hasher = other.hasher;
    this.header = other.header;
    this.layout = other.layout;
    this.ownersTime = other.ownersTime;
    this.clock = clockFor(clock);
  }

  /** Returns a nest whose handles read a clock, if they have any use for one. */
  public Nest<T> withClock(EpochClock clock) {
    return new Nest<>(this, clock);
  }

  /** Returns the clock through which an inner sketch reads its caller's. */
  EpochClock clockFor(EpochClock callers) {
    return ownersTime == null ? callers : new InnerClock(ownersTime, callers);
  }

  /**
   * Returns a handle on the body at an offset.
   *
   * @param place a number other than 0 that names this body in every handle on the owner
   */
  public T attach(Memory memory, long offset, long place, @Nullable Tenancy tenancy) {
    return layout.attach(
        new Attachment(header, memory, offset, false, this, place, clock, tenancy));
  }

  /** Returns the clock of an inner sketch that is a window. */
  public WindowClock windowOf(T sketch) {
    return ((Handle) sketch).window();
  }

  /** Returns whether an inner sketch still has its place. The caller refreshes first. */
  public static boolean isInPlace(Sketch sketch) {
    Handle inner = (Handle) sketch;
    return inner.tenancy == null ? inner.memory.isStillEqual() : inner.tenancy.isHeld();
  }

  /** Copies the body of an inner sketch, which may be in use, to the zeros at an offset. */
  public void copy(T sketch, Memory target, long offset) {
    ((Handle) sketch).copyBodyTo(target, offset);
  }

  /** See {@link Handle#verifyBody}. */
  public void verify(T sketch) {
    ((Handle) sketch).verifyBody();
  }

  /** Returns private memory in which to try an update without changing the owner. */
  public Memory newScratch() {
    return Memory.allocate(header.length());
  }

  /** Erases scratch memory, and returns an empty sketch in it. */
  public T blankIn(Memory scratch) {
    scratch.clear();

    return attachTo(scratch);
  }

  /** As {@link #blankIn}, for a copy of an inner sketch. */
  public T copyIn(Memory scratch, T sketch) {
    scratch.clear();
    copy(sketch, scratch, Header.BYTES);
    return attachTo(scratch);
  }

  /** A trial reads the same time as the inner sketches, but must not move the owner's. */
  private T attachTo(Memory scratch) {
    EpochClock trial = clock instanceof InnerClock inner ? inner.forTrial() : clock;
    return layout.attach(new Attachment(header, scratch, false).withClock(trial));
  }
}
