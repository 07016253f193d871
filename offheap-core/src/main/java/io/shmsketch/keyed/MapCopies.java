package io.shmsketch.keyed;

import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.exact.ExactTable;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.legacy.OldMap;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.table.Item;
import io.shmsketch.internal.table.Table;
import io.shmsketch.internal.type.Nest;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.internal.window.SharedClock;
import io.shmsketch.internal.window.WindowClock;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Copies and merges the sketches of one map into another. */
final class MapCopies {
  /** Takes one sketch into a copy, and says how its lease ends. */
  private interface Sink<T> {
    /** Returns the region, which holds the key for as long as the lease says. */
    Region add(byte[] key, T sketch, long until);
  }

  private MapCopies() {}

  /** Copies by the recorded time and not by a clock, so that a copy changes no answer. */
  static <T extends Sketch> void copy(Residents<T> source, Residents<T> target, KeyHasher hasher) {
    fill(
        target,
        source.nest,
        hasher,
        source.table.time,
        sink ->
            source.forEach(
                source.table.time.recorded(),
                Long.MAX_VALUE,
                (key, region, lease) -> {
                  Region copy = sink.add(key, source.bare(region), Region.until(lease));
                  long after = region.lease();
                  // If the key has left meanwhile, the copy may have some of another key's sketch.
                  boolean held = Region.isSameTerm(after, lease);
                  long own = copy.lease();
                  copy.changeLease(
                      own,
                      held
                          ? (own & Region.TERM_MASK) | Region.until(after)
                          : Region.nextTerm(own, 0));
                }));
  }

  /**
   * Copies a map of release 2. Each of its keys stays at least until the latest update has expired.
   */
  static <T extends Sketch> void migrate(
      OldMap<T> old, Residents<T> target, KeyHasher hasher, boolean windowed) {
    if (windowed) {
      old.forEach(
          (key, sketch) -> {
            WindowClock window = old.nest().windowOf(sketch);
            target.record(window.millisOf(window.recorded()));
          });
    }
    long until = windowed ? target.record(0) : Region.FOREVER;
    fill(
        target,
        old.nest(),
        hasher,
        target.table.time,
        sink -> old.forEach((key, sketch) -> sink.add(key, sketch, until)));
  }

  /** Fills an empty map that nobody else can see yet, and gives it a time. */
  private static <T extends Sketch> void fill(
      Residents<T> target,
      Nest<T> from,
      KeyHasher hasher,
      SharedClock time,
      Consumer<Sink<T>> source) {
    target.table.fill(
        time,
        items ->
            source.accept(
                (key, sketch, until) -> {
                  Region region = target.regions.append();
                  long lease = Region.nextTerm(0, until);
                  region.changeLease(0, lease);
                  region.setHash(hasher.hashStored(key));
                  // An exact table of release 2 does not know its new shape, but the target does.
                  if (sketch instanceof ExactTable) {
                    SketchCopies.copyEntries(sketch, target.bare(region));
                  } else {
                    from.copy(sketch, region.memory(), target.bodyOf(region));
                  }
                  items.visit(Item.of(key, Table.NEVER, region.ticket(lease)));
                  return region;
                }));
  }

  /**
   * Merges each of the source's sketches into the one of the same key. A merge may be refused for
   * its content, as when a filter would be full, so all are first tried on a copy.
   *
   * @param hasher checks and hashes the target's keys
   */
  static <T extends Sketch> void merge(
      Consumer<BiConsumer<byte[], Sketch>> source, Residents<T> target, KeyHasher hasher) {
    Nest<T> nest = target.nest;
    Memory scratch = nest.newScratch();
    source.accept(
        (bytes, sketch) -> {
          try (KeyView key = admit(bytes, hasher)) {
            Resident<T> own = target.find(key);
            T trial =
                own == null
                    ? nest.blankIn(scratch)
                    : nest.copyIn(
                        scratch, target.bare(target.regions.get(Region.numberIn(own.ticket))));
            ((Mergeable) trial).merge(sketch);
          }
        });
    source.accept(
        (bytes, sketch) -> {
          try (KeyView key = admit(bytes, hasher)) {
            target.update(key, own -> mergeWhileHeld(sketch, own));
          }
        });
  }

  /** Throws if the source's key has gone, even for a window, which would only read as empty. */
  private static void mergeWhileHeld(Sketch source, Sketch target) {
    ((Mergeable) target).merge(source);
    if (!Nest.isInPlace(source)) {
      throw new SketchRetiredException();
    }
  }

  private static KeyView admit(byte[] key, KeyHasher hasher) {
    try {
      return hasher.view(key);
    } catch (IllegalArgumentException e) {
      throw new SpecMismatchException("cannot merge a key of the other map: " + e.getMessage());
    }
  }
}
