package io.shmsketch.store.internal.mapping;

import java.lang.ref.Cleaner;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What one open file has mapped, and the sums for the whole process. A mapping can outlive its use,
 * and {@link Leftovers} keeps those that do within bounds.
 */
final class Footprint {
  /** The action of a listener that has not been set. */
  static final Runnable NOTHING = () -> {};

  /** All that is mapped. */
  static final Sum MAPPED = new Sum();

  /** What is mapped of files that have been closed, or have lost their names. */
  static final Sum UNUSED = new Sum();

  /**
   * What is mapped of files that have no name, so that only the mappings keep their space in use.
   */
  static final Sum NAMELESS = new Sum();

  private static final Cleaner CLEANER =
      Cleaner.create(task -> Housekeeper.daemon("shmsketch-cleaner", task));

  /** Counts mappings. The plain ones are those that only a collection can unmap. */
  static final class Sum {
    final AtomicLong mappings = new AtomicLong();
    final AtomicLong bytes = new AtomicLong();
    final AtomicLong plainBytes = new AtomicLong();

    private void add(long moreMappings, long moreBytes, long morePlainBytes) {
      mappings.addAndGet(moreMappings);
      bytes.addAndGet(moreBytes);
      plainBytes.addAndGet(morePlainBytes);
    }
  }

  private final Path path;
  private final Sum own = new Sum();

  /** The sums that this file counts toward. */
  private final List<Sum> sums = new ArrayList<>(List.of(own, MAPPED));

  private volatile Runnable onUnmapped = NOTHING;

  Footprint(Path path) {
    this.path = path;
  }

  /** Runs an action when an object has been collected, unless it has been run by hand before. */
  static Cleaner.Cleanable whenCollected(Object object, Runnable action) {
    return CLEANER.register(object, action);
  }

  Path path() {
    return path;
  }

  void mapped(long bytes, boolean plain) {
    change(1, bytes, plain);
  }

  void unmapped(long bytes, boolean plain) {
    change(-1, -bytes, plain);
    if (!isMapped()) {
      onUnmapped.run();
    }
  }

  /** Sets what to run once nothing of the file is mapped. */
  void whenUnmapped(Runnable action) {
    onUnmapped = action;
    if (!isMapped()) {
      action.run();
    }
  }

  boolean isMapped() {
    return own.mappings.get() > 0;
  }

  /** Notes that the file's handle was closed. */
  void closed() {
    join(UNUSED);
    if (isMapped()) {
      Leftovers.noteGarbage();
    }
  }

  /** Notes that the file has no name any more. */
  void lostName() {
    join(UNUSED);
    if (join(NAMELESS) && isMapped()) {
      Leftovers.noteGarbage();
      SpaceGuard.add(this);
    }
  }

  private synchronized void change(int mappings, long bytes, boolean plain) {
    for (Sum sum : sums) {
      sum.add(mappings, bytes, plain ? bytes : 0);
    }
  }

  /** Counts this file toward a sum from now on. Returns false if it did already. */
  synchronized boolean join(Sum sum) {
    if (sums.contains(sum)) {
      return false;
    }
    sum.add(own.mappings.get(), own.bytes.get(), own.plainBytes.get());
    return sums.add(sum);
  }
}
