package io.shmsketch.internal.memory;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/** The ranges of one sketch that this process has mapped or allocated, starting with its root. */
public final class Extents {
  private final Memory root;
  private final AtomicReference<List<Extent>> added = new AtomicReference<>(List.of());

  Extents(Memory root) {
    this.root = root;
  }

  /**
   * Returns a range, and asks the backing for it if this process does not have it yet. Threads that
   * race all get the memory of the first to finish.
   *
   * @param create see {@link Backing#extent}
   */
  public Optional<Extent> get(long offset, long bytes, boolean create) throws IOException {
    root.requireOpen();
    List<Extent> known = added();
    Optional<Extent> found = find(known, offset, bytes);
    Optional<Memory> fresh =
        found.isPresent() ? Optional.empty() : root.backing().extent(offset, bytes, create);
    if (fresh.isEmpty()) {
      return found;
    }
    fresh.get().reserveFor(root.seat());
    Extent extent = new Extent(offset, bytes, fresh.get(), 0);
    while (!added.compareAndSet(known, with(known, extent))) {
      known = added();
      found = find(known, offset, bytes);
      if (found.isPresent()) {
        fresh.get().close();
        return found;
      }
    }
    if (root.isClosed()) { // The close may have missed this extent.
      fresh.get().close();
    }
    return Optional.of(extent);
  }

  /** Returns the whole extent that has the byte at an offset, if this process has one. */
  public Optional<Extent> holding(long offset) {
    return covering(added(), offset, 1);
  }

  /** Returns the memories besides the root. */
  List<Memory> memories() {
    List<Memory> memories = new ArrayList<>();
    for (Extent extent : added()) {
      memories.add(extent.memory());
    }
    return memories;
  }

  private static List<Extent> with(List<Extent> known, Extent extent) {
    List<Extent> all = new ArrayList<>(known);
    all.add(extent);
    return all;
  }

  private List<Extent> added() {
    return Objects.requireNonNull(added.get());
  }

  private Optional<Extent> find(List<Extent> known, long offset, long bytes) {
    return covering(known, offset, bytes).map(extent -> extent.slice(offset, bytes));
  }

  private Optional<Extent> covering(List<Extent> known, long offset, long bytes) {
    Extent whole = new Extent(0, root.size(), root, 0);
    if (whole.covers(offset, bytes)) {
      return Optional.of(whole);
    }
    for (Extent extent : known) {
      if (extent.covers(offset, bytes)) {
        return Optional.of(extent);
      }
    }
    return Optional.empty();
  }
}
