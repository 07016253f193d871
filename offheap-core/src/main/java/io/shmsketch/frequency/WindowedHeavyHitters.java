package io.shmsketch.frequency;

import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.counting.Ranking;
import io.shmsketch.internal.counting.Tally;
import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.kernel.countmin.WindowedCounters;
import io.shmsketch.internal.kernel.heavyhitters.HitterCopies;
import io.shmsketch.internal.kernel.heavyhitters.HitterReader;
import io.shmsketch.internal.kernel.heavyhitters.Hitters;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.legacy.OldCopy;
import io.shmsketch.internal.legacy.OldHitters;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Handle;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.Lease;
import io.shmsketch.internal.window.PastSlices;
import io.shmsketch.internal.window.Window;
import io.shmsketch.internal.window.WindowClock;
import io.shmsketch.internal.window.WindowClock.Move;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * Finds the most frequent keys of a recent window, with the bounds and reports of {@link
 * HeavyHitters}. An add counts for a whole window, and is gone one slice later. There is no
 * background thread and no pause.
 *
 * <p>The total is kept in counters that hold up to 2^32 - 2 per slice. If a key takes one past
 * that, the total reads as {@link Long#MAX_VALUE}, and {@link #heavyHitters} is incomplete, until
 * the slice expires.
 */
public final class WindowedHeavyHitters extends TopKeysSketch {
  /** A report on a huge sketch can outlast every slice, so it is not repeated for ever. */
  private static final int MAX_REPORT_ATTEMPTS = 3;

  private final Attachment attachment;
  private final WindowedHeavyHittersLayout layout;
  private final Window window;
  private final WindowedCounters totals;
  private final Hitters hitters;
  private final CrashMark crashMark;

  /**
   * Not null if the memory has layout 1. Only the window then means anything, and is the old one.
   */
  private final @Nullable OldHitters old;

  private final OldCopy<WindowedHeavyHitters> converted = new OldCopy<>();
  private @Nullable WindowedHeavyHitters convertedView;

  WindowedHeavyHitters(
      Attachment attachment, WindowedHeavyHittersLayout layout, @Nullable OldHitters old) {
    this(attachment, layout, old, null);
  }

  /** A view shares its handle's mark, since a new one would date the crash from now. */
  private WindowedHeavyHitters(
      Attachment attachment,
      WindowedHeavyHittersLayout layout,
      @Nullable OldHitters old,
      @Nullable CrashMark shared) {
    super(attachment);
    this.attachment = attachment;
    this.layout = layout;
    this.old = old;
    this.window =
        Windows.attach(
            attachment,
            windowAt(body),
            old == null ? layout.window() : old.window(layout.window()));
    this.totals = totalsIn(window);
    this.hitters = hittersIn(window, body);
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
    return new WindowedHeavyHitters(attachment.withClock(clock), layout, old, crashMark);
  }

  /** {@inheritDoc} Only the window counts. */
  @Override
  public long total() {
    try {
      WindowedHeavyHitters now = readable();
      return now.totals.total(now.window.forQuery());
    } catch (Lease.Lost moved) {
      return total();
    }
  }

  /** {@inheritDoc} Reads the whole sketch. */
  @Override
  public long errorBound() {
    return read(
        now -> now.reader(now.window.forQuery()).errorBound(layout.slice().errorBound(total())));
  }

  @Override
  public Statistics statistics() {
    return statistics(read(now -> now.reader(now.window.forQuery()).fill()));
  }

  @Override
  public Health health() {
    return read(WindowedHeavyHitters::healthHere);
  }

  private Health healthHere() {
    if (totals.seemsToHaveLostCount()) {
      return LOST_COUNT;
    }
    Health ofClock = window.health();
    return ofClock.equals(Health.OK) && hasCrashedBefore(window.forQuery())
        ? CrashMark.health("this passes when the window has rolled over")
        : ofClock;
  }

  /** {@inheritDoc} Each add keeps its age, so it expires here when it does there. */
  @Override
  public void merge(Sketch other) {
    WindowedHeavyHitters source = beforeMerge(other, WindowedHeavyHitters.class);
    OldCopy.requireNew(old);
    mergeHere(source.old == null ? source : source.readable(), WindowedHeavyHitters::take);
  }

  private void take(WindowedHeavyHitters source) {
    boolean afterCrash = source.hasCrashedBefore(source.window.forQuery());
    List<Move> moves = window.beginMerge(window.align(source.window));
    if (afterCrash) {
      CrashMark.raise(memory, body, window.recorded() + Window.LAP);
    }

    HitterCopies copies = new HitterCopies(hitters, hasher);
    for (Move move : moves) {
      copies.merge(source.hitters, move.from(), move.to(), afterCrash);
    }
    totals.merge(source.totals, moves);
  }

  /** An add reaches the totals first, so those are read last, and cover all the counts. */
  @Override
  protected void copyBodyTo(Memory target, long targetBody) {
    Window copy = Window.unseen(target, windowAt(targetBody), layout.window());
    HitterCopies copies = new HitterCopies(hittersIn(copy, targetBody), hasher);
    if (old != null) {
      window.copyTimeTo(target, windowAt(targetBody), layout.window());
      long tables = windowAt(body) + old.window(layout.window()).bytes();
      old.convert(totals, tables, copies, totalsIn(copy), hasher);
    } else {
      long recorded = window.recorded();
      for (long epoch : window.liveEpochs(recorded)) {
        copies.copy(hitters, epoch, hasCrashedBefore(recorded));
      }
      window.copyTo(target, windowAt(targetBody), layout.window());
    }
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
    OldCopy.requireNew(old);
    try {
      WindowedHeavyHitters now = here(true);
      now.addFrom(now.window.forUpdateUnordered(), key, weight);
    } catch (Lease.Lost moved) {
      addKey(key, weight);
    }
  }

  @Override
  void addTally(Tally tally, KeyGroups keys) {
    beforeUpdate();
    OldCopy.requireNew(old);
    try {
      WindowedHeavyHitters now = here(true);
      long epoch = now.window.forUpdate();
      for (int i = 0; i < tally.size(); i++) {
        if (i % HashGroup.MAX_SIZE == 0) {
          now.totals.prefetchForAdds(tally.group(i), epoch);
          now.hitters.prefetch(tally.group(i), epoch);
        }
        now.addFrom(epoch, tally.key(keys, i), tally.weight(i));
      }
    } catch (Lease.Lost moved) {
      addTally(tally, keys);
    }
  }

  /** Counts a key in an epoch, or in a later one if that expires. */
  private void addFrom(long epoch, KeyView key, long weight) {
    long hash = key.hash();
    hitters.prefetch(hash, epoch); // The total's CAS would otherwise wait for each miss in turn.
    long counted = totals.add(hash, weight, epoch);
    if (weight != 0 && !hitters.tryAdd(hash, weight, counted)) {
      hitters.admit(key, weight, 0, counted);
    }
    if (window.hasExpired(counted)) {
      addFrom(window.recorded(), key, weight);
    }
  }

  @Override
  long estimateKey(KeyView key) {
    return estimateHash(key.hash());
  }

  @Override
  void estimateGroup(KeyGroups group, long[] estimates) {
    for (int i = 0; i < group.size(); i++) {
      estimates[group.start() + i] = estimateHash(group.hashes()[i]);
    }
  }

  private long estimateHash(long hash) {
    try {
      WindowedHeavyHitters now = readable();
      long epoch;
      long estimate;
      do {
        epoch = now.window.forQuery();
        estimate = now.hitters.estimateInWindow(hash, epoch, now.hasCrashedBefore(epoch));
      } while (now.window.movedFrom(epoch));
      return estimate;
    } catch (Lease.Lost moved) {
      return estimateHash(hash);
    }
  }

  @Override
  Ranking.Result rank(int most, boolean heavyOnly) {
    return read(now -> now.rankHere(most, heavyOnly ? layout.slice().threshold() : 0));
  }

  /**
   * If the window moves meanwhile, writers may reuse part of the oldest slice. The report is then
   * made again, and as a last resort it claims only upper bounds.
   */
  private Ranking.Result rankHere(int most, double share) {
    for (int attempt = 0; ; attempt++) {
      long epoch = window.forQuery();
      boolean claims = attempt < MAX_REPORT_ATTEMPTS && !hasCrashedBefore(epoch);
      Ranking.Result result =
          reader(epoch).rank(hasher, most, share, () -> totals.total(epoch), claims);
      if (!claims || !window.movedFrom(epoch)) {
        return result;
      }
    }
  }

  private HitterReader reader(long epoch) {
    return new HitterReader(hitters, window.liveEpochs(epoch), hasCrashedBefore(epoch));
  }

  private <R> R read(Function<WindowedHeavyHitters, R> query) {
    return old == null ? atHere(false, query) : query.apply(readable());
  }

  private WindowedHeavyHitters readable() {
    return old == null ? here(false) : convertedOnOwnClock();
  }

  private synchronized WindowedHeavyHitters convertedOnOwnClock() {
    WindowedHeavyHitters copy = converted.of(this, WindowedHeavyHitters.class);
    if (convertedView == null) {
      convertedView = copy.withClock(attachment.clock());
    }
    return convertedView;
  }

  /** Returns whether a slice that is live at an epoch has been through a machine crash. */
  private boolean hasCrashedBefore(long epoch) {
    return epoch < crashMark.until();
  }

  // A layout's offsets count from the header.

  private static long windowAt(long body) {
    return body - Header.BYTES + WindowedHeavyHittersLayout.WINDOW_OFFSET;
  }

  private WindowedCounters totalsIn(Window window) {
    return new WindowedCounters(window, new Grid(layout.window().cells(), 1), PastSlices.NONE);
  }

  private Hitters hittersIn(Window window, long body) {
    long tables = body - Header.BYTES + layout.tablesOffset();
    return new Hitters(window.memory(), tables, layout.slice().shape(), window);
  }
}
