package io.shmsketch.frequency;

import io.shmsketch.internal.window.PastSlices;
import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.counting.Ranking;
import io.shmsketch.internal.counting.Tally;
import io.shmsketch.internal.kernel.countmin.WindowedCounters;
import io.shmsketch.internal.kernel.heavyhitters.WindowedCandidates;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Handle;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.Lease;
import io.shmsketch.internal.window.Window;
import io.shmsketch.internal.window.WindowClock;
import io.shmsketch.internal.window.WindowClock.Move;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.List;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * Finds the most frequent keys of a recent window, with the bounds and reports of {@link
 * HeavyHitters}. An add counts for a whole window, and is gone one slice later. There is no
 * background thread and no pause.
 *
 * <p>A counter holds up to 2^32 - 2 per slice. Past that it reads as {@link Long#MAX_VALUE}, and
 * reports are incomplete, until the slice expires.
 */
public final class WindowedHeavyHitters extends TopKeysSketch {
  private final Attachment attachment;
  private final WindowedHeavyHittersLayout layout;
  private final Window window;
  private final WindowedCounters counters;
  private final WindowedCandidates candidates;
  private final CrashMark crashMark;

  WindowedHeavyHitters(Attachment attachment, WindowedHeavyHittersLayout layout) {
    this(attachment, layout, Windows.pastOf(attachment, layout.window()), null);
  }

  /** A view shares its handle's mark, since a new one would date the crash from now. */
  private WindowedHeavyHitters(
      Attachment attachment, WindowedHeavyHittersLayout layout, PastSlices past, @Nullable CrashMark shared) {
    super(attachment);
    this.attachment = attachment;
    this.layout = layout;
    HeavyHittersLayout slice = layout.slice();
    long origin = body - Header.BYTES; // A layout's offsets count from the header.
    this.window =
        Windows.attach(
            attachment, origin + WindowedHeavyHittersLayout.WINDOW_OFFSET, layout.window());
    this.counters = new WindowedCounters(window, slice.grid(), past);
    this.candidates =
        new WindowedCandidates(
            origin + layout.tablesOffset(), slice.sets(), slice.maxKeyBytes(), counters);
    this.crashMark =
        shared != null ? shared : new CrashMark(attachment, window::epochWhenAllIsGone);
  }

  /**
   * As {@link HeavyHitters#spec(double)}, where the total is that of the window. The window is at
   * least a second, in 1 to 63 slices. It takes the space of {@code slices + 1} plain sketches.
   */
  public static SketchSpec<WindowedHeavyHitters> spec(
      double threshold, Duration window, int slices) {
    return spec(threshold, window, slices, Checks.DEFAULT_MAX_KEY_BYTES);
  }

  /**
   * As {@link #spec(double, Duration, int)}, for keys of up to {@code maxKeyBytes} rather than 64.
   */
  public static SketchSpec<WindowedHeavyHitters> spec(
      double threshold, Duration window, int slices, int maxKeyBytes) {
    return Spec.of(
        WindowedHeavyHittersLayout.of(
            window, slices, HeavyHittersLayout.sized(threshold, maxKeyBytes)));
  }

  @Override
  public WindowedHeavyHitters withClock(EpochClock clock) {
    return new WindowedHeavyHitters(attachment.withClock(clock), layout, counters.past(), crashMark);
  }

  /** {@inheritDoc} Only the window counts. Reads one row. */
  @Override
  public long total() {
    try {
      WindowedHeavyHitters now = here(false);
      return now.counters.total(now.window.forQuery());
    } catch (Lease.Lost moved) {
      return total();
    }
  }

  @Override
  public long errorBound() {
    return layout.slice().errorBound(total());
  }

  @Override
  public Statistics statistics() {
    return statistics(atHere(false, (WindowedHeavyHitters now) -> now.candidates.fill()));
  }

  @Override
  public Health health() {
    return atHere(false, WindowedHeavyHitters::healthHere);
  }

  private Health healthHere() {
    if (counters.seemsToHaveLostCount()) {
      return LOST_COUNT;
    }
    Health ofClock = window.health();
    return ofClock.equals(Health.OK) && mayLackKeys()
        ? CrashMark.health("this passes when the window has rolled over")
        : ofClock;
  }

  /** {@inheritDoc} Each add keeps its age, so it expires here when it does there. */
  @Override
  public void merge(Sketch other) {
    mergeHere(beforeMerge(other, WindowedHeavyHitters.class), WindowedHeavyHitters::take);
  }

  private void take(WindowedHeavyHitters source) {
    boolean mayLackKeys = source.mayLackKeys();
    List<Move> moves = window.beginMerge(window.align(source.window));
    if (mayLackKeys) {
      CrashMark.raise(memory, body, window.recorded() + Window.LAP);
    }
    candidates.merge(source.candidates, moves, hasher);
  }

  /**
   * Copies counts, then keys, then floors, so that each covers what the one before it saw. The
   * floors and the window's clock lie before the keys, so they are copied a second time.
   */
  @Override
  protected void copyBodyTo(Memory target, long targetBody) {
    super.copyBodyTo(target, targetBody);
    VarHandle.acquireFence();
    long floors = window.offset(layout.slice().grid().cells(), 0);
    long tables = body - Header.BYTES + layout.tablesOffset();
    target.putWords(floors - body + targetBody, memory, floors, tables - floors);
    CrashMark.raise(target, targetBody, crashMark.until());
  }

  @Override
  protected WindowClock window() {
    return window;
  }

  @Override
  protected Handle viewOf(Handle newest) {
    return ((WindowedHeavyHitters) newest).withClock(attachment.clock());
  }

  @Override
  void addKey(KeyView key, long weight) {
    try {
      WindowedHeavyHitters now = here(true);
      long epoch = now.window.forUpdateUnordered();
      now.counters.prefetchIfLarge(key.hash(), epoch);
      now.candidates.add(key, weight, epoch);
    } catch (Lease.Lost moved) {
      addKey(key, weight);
    }
  }

  @Override
  void addTally(Tally tally, KeyGroups keys) {
    beforeUpdate();
    try {
      WindowedHeavyHitters now = here(true);
      long epoch = now.window.forUpdate();
      for (int i = 0; i < tally.size(); i++) {
        if (i % HashGroup.MAX_SIZE == 0) {
          now.candidates.prefetch(tally.group(i), epoch);
        }
        now.candidates.add(tally.key(keys, i), tally.weight(i), epoch);
      }
    } catch (Lease.Lost moved) {
      addTally(tally, keys);
    }
  }

  @Override
  long estimateKey(KeyView key) {
    try {
      WindowedHeavyHitters now = here(false);
      return now.counters.estimate(key.hash());
    } catch (Lease.Lost moved) {
      return estimateKey(key);
    }
  }

  @Override
  void estimateGroup(KeyGroups group, long[] estimates) {
    try {
      WindowedHeavyHitters now = here(false);
      now.counters.estimateGroup(group, estimates);
    } catch (Lease.Lost moved) {
      estimateGroup(group, estimates);
    }
  }

  @Override
  Ranking.Result rank(int most, boolean heavyOnly) {
    double share = heavyOnly ? layout.slice().threshold() : 0;
    return atHere(
        false,
        (WindowedHeavyHitters now) ->
            now.candidates.report(hasher, most, share, now.mayLackKeys()));
  }

  private boolean mayLackKeys() {
    return window.forQuery() < crashMark.until();
  }
}
