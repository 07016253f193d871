package io.shmsketch.internal;

import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Optional;

/** The life cycle that every structure shares. */
public abstract class AbstractSketch implements Sketch {
  protected final Spec<?> spec;
  protected final Memory memory;
  protected final KeyHasher hasher;
  protected final int maxKeyBytes;
  final Origin origin;
  private final boolean readOnly;

  protected AbstractSketch(Attachment attachment) {
    this.spec = attachment.header().spec();
    this.origin = attachment.header().origin();
    this.memory = attachment.memory();
    this.hasher = spec.layout().hashFunction().hasher(spec.seed());
    this.maxKeyBytes = spec.layout().maxKeyBytes();
    this.readOnly = memory.isReadOnly();
  }

  /**
   * Every update, or group of updates, starts here. One that passes and is then overtaken by a
   * replace counts as having come just before it.
   */
  protected final void beforeUpdate() {
    memory.refresh();
    if (readOnly || memory.getPlain(StatusWords.CLAIM) != 0) {
      throw refusal();
    }
  }

  private RuntimeException refusal() {
    memory.requireOpen();
    return readOnly
        ? new UnsupportedOperationException("the sketch is open read-only")
        : new SketchRetiredException();
  }

  /** Every merge starts here. Returns the source, checked to have this sketch's layout. */
  protected final <T extends Sketch> T beforeMerge(Sketch source, Class<T> type) {
    spec.requireMerges((Spec<?>) source.spec());
    beforeUpdate();
    return type.cast(source);
  }

  /** Returns the spec that a copy made now will have. */
  protected Spec<?> specOfCopy() {
    return spec;
  }

  /**
   * Fills the zeroed body of {@code target} with every update acknowledged so far, while writers go
   * on. A structure whose words depend on each other overrides this.
   */
  protected void copyBodyTo(Memory target) {
    target.putWords(Header.BYTES, memory, Header.BYTES, memory.size() - Header.BYTES);
  }

  /** Throws {@link SketchDamagedException} if an invariant is broken. Writers may be active. */
  protected void verifyBody() {}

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
    long millis = origin.snapshotMillis();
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
    return Images.toByteArray(this);
  }

  @Override
  public final void writeTo(OutputStream out) throws IOException {
    Images.write(this, out);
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
