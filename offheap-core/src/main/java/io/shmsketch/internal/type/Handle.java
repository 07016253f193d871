package io.shmsketch.internal.type;

import io.shmsketch.Sketch;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.memory.WriterSeat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What every structure holds, and the hooks that it may override. It has no public method, because
 * its package is not exported: reflection could not call one.
 */
public abstract class Handle {
  protected final Spec<?> spec;
  protected final Memory memory;

  /** Where the body starts in the memory: after the header, or anywhere in a {@link Nest}. */
  protected final long body;

  protected final KeyHasher hasher;

  protected final FileIdentity identity;
  protected final boolean readOnly;

  /** The store sets this before it gives the handle out. */
  Successor successor = update -> {};

  /** The handle whose memory starts with the header: this one, except in a {@link Nest}. */
  protected final Handle owner;

  /** Where an inner sketch is in its owner, or else 0. */
  private final long place;

  /** Whether the handle is writable, and its memory starts with its header. */
  private final boolean writesOwnFile;

  /** The seat of the single writer, or null if any thread may write. */
  private final @Nullable WriterSeat seat;

  protected Handle(Attachment attachment) {
    this.spec = attachment.header().spec().upgraded();
    this.identity = attachment.header().identity();
    this.memory = attachment.memory();
    this.body = attachment.body();
    this.readOnly = memory.isReadOnly();
    Nest<?> nest = attachment.nest();
    this.hasher = nest == null ? spec.newHasher() : nest.hasher;
    this.owner = nest == null ? this : nest.owner;
    this.place = attachment.place();
    this.writesOwnFile = !readOnly && nest == null;
    this.seat = memory.seat();
  }

  /**
   * Every update, or group of updates, starts here. One that passes and is then overtaken by a
   * replace counts as having come just before it.
   */
  protected final void beforeUpdate() {
    // The order matters for speed. Nothing after the seat makes a call, and the test of this memory
    // comes first even if it has no header. So the update's own accesses share that test's checks.
    WriterSeat seat = this.seat;
    if (seat != null) {
      seat.require();
    }
    memory.refresh();
    if ((isOvertaken(memory, seat) || !writesOwnFile)
        && (readOnly || isOvertaken(owner.memory, seat))) {
      throw refusal();
    }
  }

  /** Returns whether a header says that its sketch is retired, or has another single writer. */
  private static boolean isOvertaken(Memory header, @Nullable WriterSeat seat) {
    return header.getPlain(StatusWords.CLAIM) != 0
        || (seat != null && header.getPlain(StatusWords.WRITER) != seat.term());
  }

  private RuntimeException refusal() {
    memory.requireOpen();
    if (readOnly) {
      return new UnsupportedOperationException("the sketch is open read-only");
    }
    return owner.memory.getPlain(StatusWords.CLAIM) != 0
        ? new SketchRetiredException()
        : new IllegalStateException("the sketch is for a single writer, and another has opened it");
  }

  /** Every merge starts here. Returns the source, checked to merge into this sketch. */
  protected final <T extends Sketch> T beforeMerge(Sketch source, Class<T> type) {
    spec.requireMerges(source.spec());
    Handle other = (Handle) source;
    Memory mine = owner.memory;
    Memory theirs = other.owner.memory;
    if (place == other.place
        && !mine.equals(theirs)
        && mine.backing().isSameFileAs(theirs.backing())) {
      throw new IllegalArgumentException("cannot merge a file into itself through another handle");
    }
    beforeUpdate();
    return type.cast(source);
  }

  /** Returns the length of a copy that is begun now. Only a structure that grows overrides this. */
  protected long lengthOfCopy() {
    return spec.sizeInBytes();
  }

  /** Fills the body of a zeroed copy. Only a structure that grows overrides this. */
  protected void copyBodyTo(Memory target) {
    copyBodyTo(target, Header.BYTES);
  }

  /**
   * Fills the zeros from {@code targetBody} with every update acknowledged so far, while writers go
   * on. A structure whose words depend on each other overrides this.
   */
  protected void copyBodyTo(Memory target, long targetBody) {
    target.putWords(targetBody, memory, body, spec.layout().bodyBytes());
  }

  /**
   * Stops all updates for good, after the header's claim has been set. Every update that has
   * succeeded or will succeed is then seen by {@link #copyEntriesTo}, and any other throws {@link
   * SketchRetiredException}. Queries go on. Anyone may repeat this, also after a kill.
   */
  protected void freezeForCopy() {
    throw new UnsupportedOperationException(spec.typeName() + " cannot be resized");
  }

  /**
   * Puts what a frozen sketch holds into an empty one of the same type, which nobody else can see.
   *
   * @throws SketchFullException if it does not fit
   */
  protected void copyEntriesTo(Sketch target) {
    throw new UnsupportedOperationException(spec.typeName() + " cannot be resized");
  }

  /**
   * Finishes, in the sketch that a resize puts in this one's place, an update of which the resize
   * has copied a part. This waits for the resize. Returns false if the sketch has been replaced or
   * deleted instead, so that the first part is gone.
   */
  protected final boolean finishInSuccessor(Consumer<Sketch> rest) {
    if (StatusWords.get(owner.memory, StatusWords.REBUILD) == 0) {
      return false;
    }
    try {
      successor.update(rest);
      return true;
    } catch (NoSuchFileException deletedSince) {
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for work that this handle has under way in the background. */
  protected void settle() {}

  /** Throws {@link SketchDamagedException} if an invariant is broken. Writers may be active. */
  protected void verifyBody() {}
}
