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
import io.shmsketch.internal.window.Lease;
import io.shmsketch.internal.window.WindowClock;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What every structure holds, and the hooks that it may override. It has no public method, because
 * its package is not exported: reflection could not call one.
 *
 * <p>A handle's fields describe one file. A structure that {@linkplain #isResizable can be rebuilt}
 * in another starts each call with {@link #current}, {@link #forUpdate} or {@link #scan}, and works
 * on the handle that it gets there. Its own memory is closed some time after a rebuild.
 */
public abstract class Handle {
  protected final Spec<?> spec;
  protected final Memory memory;

  /** Where the body starts in the memory: after the header, or anywhere in a {@link Nest}. */
  protected final long body;

  protected final KeyHasher hasher;

  protected final FileIdentity identity;
  protected final boolean readOnly;

  /** Where this handle forwards its calls once its sketch has been rebuilt in another file. */
  private @Nullable Handle successor;

  /** The handle whose memory starts with the header: this one, except in a {@link Nest}. */
  protected final Handle owner;

  /** Where an inner sketch is in its owner, or else 0. */
  private final long place;

  /** The hold on that place, if the sketch is a window that its map may forget. */
  final @Nullable Tenancy tenancy;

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
    this.tenancy = attachment.tenancy();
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

  /**
   * Returns whether a header says that its sketch is retired, or has another single writer. It only
   * passes the call on, because Java 25 inlines nothing of more than six bytes on a rare path.
   */
  private static boolean isOvertaken(Memory header, @Nullable WriterSeat seat) {
    return readsAsOvertaken(header, seat);
  }

  private static boolean readsAsOvertaken(Memory header, @Nullable WriterSeat seat) {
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

  /**
   * Returns the handle on the file that has the sketch now, which is this one until a rebuild. It
   * never waits: a frozen file answers queries.
   */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // It has this handle's class.
  protected final <T extends Handle> T current() {
    if (tenancy != null) {
      return here(false);
    }
    Handle known = known();
    try {
      known.memory.refresh();
      if (known.memory.getPlain(StatusWords.CLAIM) == 0) {
        return (T) known;
      }
    } catch (IllegalStateException closed) {
      // Either a newer file has taken over, or the call will fail in the same way by itself.
    }
    return (T) moveOn();
  }

  /**
   * As {@link #current} and {@link #beforeUpdate} together, and waits for a rebuild to end. A
   * freeze can still overtake the update, which then throws {@link SketchRetiredException} and has
   * changed nothing. The caller comes back here, and so learns whether that is final.
   */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // It has this handle's class.
  protected final <T extends Handle> T forUpdate() {
    if (tenancy != null) {
      beforeUpdate();
      return here(true);
    }
    Handle known = known();
    try {
      known.beforeUpdate();
      return (T) known;
    } catch (IllegalStateException refused) {
      return (T) awaitUpdatable();
    }
  }

  /** Applies a read that may take long to the {@link #current} handle, whose file stays mapped. */
  protected final <T extends Handle, R> R scan(Function<T, R> read) {
    beginScan();
    try {
      return tenancy != null ? atHere(false, read) : read.apply(this.<T>current());
    } finally {
      endScan();
    }
  }

  /**
   * Returns the handle on the place where a window is now, which is this one unless a map has
   * forgotten its key. Each call of a window starts here, and again on {@link Lease.Lost}.
   *
   * @param forUpdate whether to create the key again, rather than read it as empty
   */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // It has this handle's class.
  protected final <T extends Handle> T here(boolean forUpdate) {
    return (T) (tenancy == null ? this : followKey(tenancy, forUpdate));
  }

  private Handle followKey(Tenancy first, boolean create) {
    Handle known = known();
    if (Objects.requireNonNull(known.tenancy).isHeld()) {
      return known;
    }
    Handle found = (Handle) first.find(create);
    return found.tenancy == null ? found : adopt(found);
  }

  /** Applies a call that is not frequent to the handle that {@link #here} returns. */
  protected final <T extends Handle, R> R atHere(boolean forUpdate, Function<T, R> call) {
    while (true) {
      try {
        return call.apply(this.<T>here(forUpdate));
      } catch (Lease.Lost moved) {
        // The next turn finds the key's new place.
      }
    }
  }

  /** Applies a merge of windows to the places where both are now. */
  protected final <T extends Handle> void mergeHere(T source, BiConsumer<T, T> merge) {
    var unused =
        atHere(
            true,
            (T target) -> {
              merge.accept(target, source.here(false));
              return target;
            });
  }

  /** Returns the clock of a structure that is a window. */
  protected WindowClock window() {
    throw new UnsupportedOperationException(spec.typeName() + " is not a window");
  }

  /** Throws if the program has closed this handle. */
  protected final void requireOpen() {
    current().memory.requireOpen();
  }

  /** Returns the files that the sketch has been through, if it is in a file and can be rebuilt. */
  protected final @Nullable Lineage lineage() {
    return memory.backing() instanceof Lineage.Member file && owner.equals(this)
        ? file.lineage()
        : null;
  }

  /** Returns the newest handle that this one has used, without looking for a newer. */
  protected final Handle known() {
    Handle next = successor;
    return next == null ? this : next;
  }

  final void beginScan() {
    Lineage lineage = lineage();
    if (lineage != null) {
      lineage.beginScan();
    }
  }

  final void endScan() {
    Lineage lineage = lineage();
    if (lineage != null) {
      lineage.endScan();
    }
  }

  /** Threads may race here. One that stores an older handle only causes another visit. */
  private Handle moveOn() {
    Lineage lineage = lineage();
    if (lineage == null) {
      memory.refresh(); // This throws for a sketch that has been removed from its map.
      return this;
    }
    Handle newest = (Handle) lineage.newest();
    Handle known = known();
    return known.memory.equals(newest.memory) ? known : adopt(newest);
  }

  private Handle adopt(Handle newest) {
    Handle view = viewOf(newest);
    VarHandle.releaseFence(); // Other threads read the field plainly.
    successor = view;
    return view;
  }

  private Handle awaitUpdatable() {
    while (true) {
      Handle now = moveOn();
      try {
        now.beforeUpdate();
        return now;
      } catch (SketchRetiredException refused) {
        Lineage lineage = lineage();
        if (lineage == null || !lineage.awaitRebuild()) {
          throw refused;
        }
      }
    }
  }

  /** Every merge starts here. Returns the source, checked to merge into this sketch. */
  protected final <T extends Sketch> T beforeMerge(Sketch source, Class<T> type) {
    current().spec.requireMerges(source.spec());
    Handle other = ((Handle) source).current();
    Memory mine = current().owner.memory;
    Memory theirs = other.owner.memory;
    if (place == other.place
        && !mine.equals(theirs)
        && mine.backing().isSameFileAs(theirs.backing())) {
      throw new IllegalArgumentException("cannot merge a file into itself through another handle");
    }
    var unused = forUpdate();
    return type.cast(source);
  }

  /** Returns the length of a copy that is begun now. Only a structure that grows overrides this. */
  protected long lengthOfCopy() {
    return spec.sizeInBytes();
  }

  /** Fills the body of a zeroed copy. Only a structure that grows overrides this. */
  protected void copyBodyTo(Memory target) {
    // If a map gives the place to another key meanwhile, the copy may have some of that key's
    // sketch.
    try {
      copyBodyTo(target, Header.BYTES);
      VarHandle.acquireFence();
      memory.refresh();
      if (tenancy != null && !tenancy.isHeld()) {
        throw Lease.Lost.INSTANCE;
      }
    } catch (Lease.Lost forgotten) {
      target.clear(Header.BYTES, spec.layout().bodyBytes());
    }
  }

  /**
   * Fills the zeros from {@code targetBody} with every update acknowledged so far, while writers go
   * on. A structure whose words depend on each other overrides this.
   */
  protected void copyBodyTo(Memory target, long targetBody) {
    target.putWords(targetBody, memory, body, spec.layout().bodyBytes());
  }

  /**
   * Returns whether a copy is made by {@link #copyEntriesTo} rather than {@link #copyBodyTo}. Its
   * length then need not be known in advance, since it grows as it is filled.
   */
  protected boolean isCopiedByEntries() {
    return false;
  }

  /**
   * Puts every entry into an empty sketch of the same type and seed, which nobody else can see.
   *
   * @throws SketchFullException if they do not fit
   */
  protected void copyEntriesTo(Sketch target) {
    throw new UnsupportedOperationException(spec.typeName() + " is not copied by its entries");
  }

  /** Returns whether the structure can be rebuilt, and so follows its sketch to the new file. */
  protected boolean isResizable() {
    return false;
  }

  /**
   * Makes the content final, once the header's claim has been set: an update that passed {@link
   * #beforeUpdate} before then has either taken effect when this returns, or must pass it again.
   * This must leave no mark, because the freeze may be withdrawn at any moment, and a rebuilder
   * that was stopped may go on with it long after that.
   */
  protected void freezeForCopy() {
    throw new UnsupportedOperationException(spec.typeName() + " cannot be resized");
  }

  /** Returns what is to a newer file's handle as this one is to its own, such as a clock's view. */
  protected Handle viewOf(Handle newest) {
    return newest;
  }

  /** Waits for work that this handle has under way in the background. */
  protected void settle() {}

  /** Throws {@link SketchDamagedException} if an invariant is broken. Writers may be active. */
  protected void verifyBody() {}
}
