package io.shmsketch.internal.type;

import io.shmsketch.Sketch;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.memory.Memory;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.agrona.concurrent.EpochClock;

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
  private final UnaryOperator<T> onClock;

  /** Serves the sketches of {@code spec} in {@code owner}, on the system clock. */
  public Nest(Handle owner, Spec<T> spec) {
    this.owner = owner;
    this.hasher = spec.newHasher();
    this.header = new Header(spec, owner.identity);
    this.layout = spec.layout();
    this.onClock = UnaryOperator.identity();
  }

  private Nest(Nest<T> other, UnaryOperator<T> onClock) {
    this.owner = other.owner;
    this.hasher = other.hasher;
    this.header = other.header;
    this.layout = other.layout;
    this.onClock = onClock;
  }

  /** Returns a nest whose handles read a clock, if their type has a {@code withClock} method. */
  public Nest<T> withClock(EpochClock clock) {
    return Arrays.stream(layout.type().handleClass().getMethods())
        .filter(method -> method.getName().equals("withClock"))
        .findAny()
        .map(method -> new Nest<>(this, sketch -> invoke(method, sketch, clock)))
        .orElse(this);
  }

  private T invoke(Method withClock, T sketch, EpochClock clock) {
    try {
      return layout.type().handleClass().cast(withClock.invoke(sketch, clock));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot set the clock of " + sketch, e);
    }
  }

  /**
   * Returns a handle on the body at an offset.
   *
   * @param place a number other than 0 that names this body in every handle on the owner
   */
  public T attach(Memory memory, long offset, long place) {
    return attach(new Attachment(header, memory, offset, false, this, place));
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

    return attach(new Attachment(header, scratch, false));
  }

  /** As {@link #blankIn}, for a copy of an inner sketch. */
  public T copyIn(Memory scratch, T sketch) {
    scratch.clear();
    copy(sketch, scratch, Header.BYTES);
    return attach(new Attachment(header, scratch, false));
  }

  private T attach(Attachment attachment) {
    return onClock.apply(layout.attach(attachment));
  }
}
