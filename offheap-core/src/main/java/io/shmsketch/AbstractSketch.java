package io.shmsketch;

import io.shmsketch.internal.format.Seal;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Handle;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.SketchCopies;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Optional;

/**
 * The life cycle that every structure shares. Write {@link Sketch} instead, and do not extend this:
 * it is exported only so that type inference and reflection work on the module path.
 */
public abstract class AbstractSketch extends Handle implements Sketch {
  /** For this library's structures only. */
  protected AbstractSketch(Attachment attachment) {
    super(attachment);
  }

  @Override
  public final SketchSpec<?> spec() {
    return spec;
  }

  @Override
  public final long sizeInBytes() {
    return specOfCopy().sizeInBytes();
  }

  @Override
  public final Optional<Instant> snapshotTime() {
    long millis = identity.snapshotMillis();
    return millis == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(millis));
  }

  @Override
  public Health health() {
    memory.requireOpen();
    return Health.OK;
  }

  @Override
  public final boolean isLive() {
    try {
      return !memory.isClosed() && memory.getOpaque(StatusWords.CLAIM) == 0;
    } catch (IllegalStateException closedMeanwhile) {
      return false;
    }
  }

  @Override
  public final boolean isReadOnly() {
    return readOnly;
  }

  @Override
  public final byte[] toByteArray() {
    return SketchCopies.toByteArray(this);
  }

  @Override
  public final void writeTo(OutputStream out) throws IOException {
    SketchCopies.write(this, out);
  }

  @Override
  public final void verify() throws SketchFormatException {
    Header.parse(memory).requireExactly(memory.size());
    StatusWords.check(memory);
    Seal.admit(memory, spec.layout().crashEffect());
    try {
      verifyBody();
    } catch (SketchDamagedException e) {
      throw new SketchFormatException(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void preTouch() {
    memory.preTouch();
  }

  @Override
  public void flush() throws IOException {
    if (!readOnly) {
      Seal.stamp(memory, spec.layout().crashEffect());
    }
    memory.force();
  }

  @Override
  public void close() {
    try {
      if (!readOnly && isLive()) {
        Seal.stamp(memory, spec.layout().crashEffect());
      }
    } catch (IllegalStateException e) {
      if (!memory.isClosed()) { // otherwise another thread closed it first
        throw e;
      }
    } finally {
      memory.close();
    }
  }

  @Override
  public final String toString() {
    return spec.toString();
  }
}
