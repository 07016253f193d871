package io.shmsketch.store.internal.handles;

import io.shmsketch.Sketch;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Lineage;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.Descriptor;
import io.shmsketch.store.internal.mapping.Grace;
import io.shmsketch.store.internal.mapping.MapMode;
import io.shmsketch.store.internal.mapping.MappedFile;
import io.shmsketch.store.internal.naming.NamedFile;
import io.shmsketch.store.internal.naming.Naming;
import io.shmsketch.store.internal.naming.Sweeper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Takes a handle from file to file as its sketch is rebuilt. When the claim of its file says so, it
 * opens the name again. A rebuild keeps a file's identity and every other change draws a new one,
 * so that tells whether the name still has the same sketch, however many rebuilds have passed.
 */
final class FileLineage implements Lineage {
  private final MapMode mode;
  private final Header first;
  private final AtomicInteger scans = new AtomicInteger();

  /** The files that have been left, until their {@link Grace} ends. */
  private final Set<Memory> earlier = Collections.newSetFromMap(new WeakHashMap<>());

  /** Is completed by the one thread that watches a freeze, for all the others that wait. */
  private final AtomicReference<@Nullable CompletableFuture<Void>> thaw = new AtomicReference<>();

  private volatile Opened<?> newest;

  /** A claim of the newest file that turned out to lead to no successor. */
  private volatile long deadEnd;

  private volatile boolean ended;

  FileLineage(Opened<?> opened, Header header, MapMode mode) {
    this.newest = opened;
    this.first = header;
    this.mode = mode;
  }

  /** Returns the newest file that has been opened. */
  MappedFile file() {
    return newest.first();
  }

  @Override
  public Sketch newest() {
    while (leadsOn(file().claimIfOpen())) {
      try {
        moveOn();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return newest.sketch();
  }

  @Override
  public boolean awaitRebuild() {
    MappedFile file = file();
    long claim = file.claimIfOpen();
    if (Claims.isFreeze(claim)) {
      awaitThaw(file);
    }
    return Claims.isInUse(claim) || leadsOn(claim) || !file.equals(file());
  }

  @Override
  public boolean isLive() {
    try {
      newest();
    } catch (UncheckedIOException cannotFollowYet) {
      return true;
    }
    MappedFile file = file();
    boolean removed = file.isRemoved();
    long claim = file.claimIfOpen();
    return (Claims.isInUse(claim) && !removed) || leadsOn(claim);
  }

  @Override
  public void beginScan() {
    scans.incrementAndGet();
  }

  @Override
  public void endScan() {
    scans.decrementAndGet();
  }

  @Override
  public Sketch end() {
    List<Memory> left;
    synchronized (this) {
      ended = true;
      left = List.copyOf(earlier);
    }
    left.forEach(Memory::close);
    return newest.sketch();
  }

  private boolean leadsOn(long claim) {
    return Claims.isRebuild(claim) && claim != deadEnd && !ended;
  }

  private void awaitThaw(MappedFile file) {
    CompletableFuture<Void> mine = new CompletableFuture<>();
    CompletableFuture<Void> watched = thaw.compareAndExchange(null, mine);
    if (watched != null) {
      watched.join();
      return;
    }
    boolean abandoned = false;
    try {
      abandoned = Freeze.awaitEnd(file.memory());
      newest();
    } catch (IllegalStateException closed) {
      // The file was left behind while this thread slept, or the caller is about to be told.
    } finally {
      thaw.set(null);
      mine.complete(null);
    }
    if (abandoned) { // If its rebuilder was killed, this frees the space of the copy.
      Sweeper.sweep(Descriptor.directoryOf(file.name()), others -> {});
    }
  }

  private synchronized void moveOn() throws IOException {
    MappedFile old = file();
    long claim = old.claimIfOpen();
    if (!leadsOn(claim)) {
      return; // Another thread has done it.
    }
    Optional<Opened<Sketch>> next = successorAt(old.name());
    if (next.isEmpty()) { // The file may have been moved so lately that nobody has noticed.
      for (Path moved : old.kernelNames()) {
        next = next.isPresent() ? next : successorAt(moved);
      }
    }
    if (next.isEmpty()) {
      deadEnd = claim;
      return;
    }
    MappedFile file = next.get().first();
    file.succeed(old);
    newest = next.get();
    file.watch(file.name());
    earlier.add(old.memory());
    AtomicInteger running = scans; // This lineage would keep the memory from being collected.
    Grace.closeLater(old.memory(), () -> running.get() == 0);
  }

  private Optional<Opened<Sketch>> successorAt(Path name) throws IOException {
    while (true) {
      try (NamedFile found = Naming.open(name, mode.isWritable())) {
        if (found.descriptor().inode().equals(file().inode())
            || found.readableHeader().filter(this::isSuccessor).isEmpty()) {
          return Optional.empty();
        }
        Optional<Opened<Sketch>> opened = Opened.tryMap(found, mode, Sketch.class);
        if (opened.isPresent()) {
          return opened;
        }
      } catch (NoSuchFileException deleted) {
        return Optional.empty();
      }
    }
  }

  /** Exports all have the same identity, so the way that keys are hashed is compared too. */
  private boolean isSuccessor(Header header) {
    Spec<?> spec = first.spec();
    return header.identity().equals(first.identity())
        && header.spec().typeName().equals(spec.typeName())
        && header.spec().seed() == spec.seed()
        && header.spec().isSingleWriter() == spec.isSingleWriter()
        && header.spec().maxKeyBytes() >= spec.maxKeyBytes()
        && !header.isOutdated();
  }
}
