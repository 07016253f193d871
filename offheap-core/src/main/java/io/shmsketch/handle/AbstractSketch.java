package io.shmsketch.handle;

import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.format.Growth;
import io.shmsketch.internal.format.Seal;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.memory.WriterSeat;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Handle;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Lineage;
import io.shmsketch.internal.type.SketchCopies;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Optional;

/**
 * The life cycle that every structure shares. Write {@link Sketch} instead, and do not extend this:
 * it is exported only so that type inference and reflection work on the module path.
 *
 * @hidden
 */
@SuppressWarnings("InvalidBlockTag") // Javadoc has had @hidden since Java 9.
public abstract class AbstractSketch extends Handle implements Sketch {
  /** For this library's structures only. */
  protected AbstractSketch(Attachment attachment) {
    super(attachment);
  }

  @Override
  public final SketchSpec<?> spec() {
    return now().spec;
  }

  @Override
  public final long sizeInBytes() {
    return now().lengthOfCopy();
  }

  @Override
  public final Optional<Instant> snapshotTime() {
    long millis = identity.snapshotMillis();
    return millis == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(millis));
  }

  @Override
  public Health health() {
    requireOpen();
    return Health.OK;
  }

  @Override
  public final boolean isLive() {
    if (isInner()) {
      return outer().isLive() && memory.isStillEqual();
    }
    if (((AbstractSketch) known()).isFileLive()) {
      return true;
    }
    Lineage lineage = lineage();
    return lineage != null && lineage.isLive();
  }

  private boolean isFileLive() {
    try {
      return !memory.isClosed()
          && memory.getOpaque(StatusWords.CLAIM) == 0
          && !memory.backing().isRemoved();
    } catch (IllegalStateException closedMeanwhile) {
      return false;
    }
  }

  @Override
  public boolean isReadOnly() {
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
    Optional<SketchFormatException> damage = scan(AbstractSketch::findDamage);
    if (damage.isPresent()) {
      throw damage.get();
    }
  }

  private Optional<SketchFormatException> findDamage() {
    memory.requireOpen();
    try {
      if (!isInner()) {
        Header.parse(memory);
        Seal.verifyCopy(memory);
      }
      verifyBody();
      return Optional.empty();
    } catch (SketchFormatException e) {
      return Optional.of(e);
    } catch (SketchDamagedException e) {
      return Optional.of(new SketchFormatException(String.valueOf(e.getMessage())));
    }
  }

  @Override
  public final void releaseWriter() {
    WriterSeat seat = now().memory.seat();
    if (seat != null) {
      seat.release();
    }
  }

  @Override
  public final void preTouch() {
    Memory whole = outer().now().memory;
    Growth.wholeSketch(whole); // This maps what other processes have added.
    whole.preTouch();
  }

  @Override
  public final void flush() throws IOException {
    AbstractSketch file = outer().now();
    if (!readOnly) {
      file.settle();
      Growth.wholeSketch(file.memory);
      Seal.stamp(file.memory, spec.layout().crashEffect());
    }
    file.memory.force();
  }

  @Override
  public final void close() {
    if (!isInner() && memory.backing().countClose()) {
      Lineage lineage = lineage();
      (lineage == null ? this : (AbstractSketch) lineage.end()).closeFile();
    }
  }

  private void closeFile() {
    try {
      settle();
      if (!readOnly && isLive()) {
        Seal.stamp(memory, spec.layout().crashEffect());
      }
    } catch (IllegalStateException e) {
      if (!memory.isClosed()) { // Otherwise another thread closed it first.
        throw e;
      }
    } finally {
      memory.close();
    }
  }

  private AbstractSketch now() {
    return isInner() ? this : current();
  }

  /** An inner sketch has no header, and leaves the care of its file to the sketch around it. */
  private boolean isInner() {
    return !owner.equals(this);
  }

  private AbstractSketch outer() {
    return (AbstractSketch) owner;
  }

  @Override
  public final String toString() {
    return ((AbstractSketch) known()).spec.toString();
  }
}
