package io.shmsketch.membership;

import io.shmsketch.Health;
import io.shmsketch.Key;
import io.shmsketch.KeyAccess;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.kernel.bloom.FullnessGuard;
import io.shmsketch.internal.kernel.bloom.Occupancy;
import io.shmsketch.internal.kernel.bloom.SliceBudget;
import io.shmsketch.internal.kernel.bloom.WindowedBloomBits;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Handle;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.Lease;
import io.shmsketch.internal.window.Window;
import io.shmsketch.internal.window.WindowClock;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter of the keys seen lately. A key is found for a whole window after the {@code add}
 * that returned true, or after a {@link #touch}, and is gone one slice later. There is no
 * background thread and no pause.
 *
 * <p>{@code add} is true at most once per key per window, in all processes together, and never
 * extends a key's life. So a false positive is not recorded, and goes when the keys that caused it
 * go.
 *
 * <p>At about twice the false-positive rate asked for, {@code add} and {@code touch} throw {@link
 * SketchFullException} until keys expire. {@link #allowingOverfill} turns that off.
 */
public final class WindowedBloomFilter extends DedupFilter implements Mergeable {
  private final Attachment attachment;
  private final WindowedBloomLayout layout;

  private final Window window;
  private final WindowedBloomBits bits;
  private final FullnessGuard guard;

  /** Only a filter for a steady stream has one. */
  private final @Nullable SliceBudget budget;

  /** A view passes the guard to use. A new handle passes null, and gets its own. */
  WindowedBloomFilter(
      Attachment attachment, WindowedBloomLayout layout, @Nullable FullnessGuard guard) {
    super(attachment);
    this.attachment = attachment;
    this.layout = layout;

    this.window = Windows.attach(attachment, body, layout.window(), layout.tagBits());
    this.bits = new WindowedBloomBits(window, layout.shape(), Long.SIZE - layout.tagBits());
    this.budget = layout.steady() ? new SliceBudget(bits, layout.fpp()) : null;
    this.guard =
        guard != null
            ? guard
            : new FullnessGuard(
                budget != null ? budget : bits,
                budget != null ? budget::isPaidFor : bits::containsAsRecorded,
                layout.shape(),
                layout.keysPerGeneration(),
                layout.fpp());
  }

  /**
   * Returns the spec of a filter whose false-positive rate is at most {@code fpp} with {@code
   * capacity} distinct keys per window, however they are spread in time. The window is at least a
   * second, in 1 to 63 slices. More slices make expiry sharper, and take proportionally more space
   * and query time.
   */
  public static SketchSpec<WindowedBloomFilter> spec(
      long capacity, double fpp, Duration window, int slices) {
    return Spec.of(WindowedBloomLayout.sized(capacity, fpp, window, slices, false));
  }

  /**
   * As {@link #spec}, for keys that come evenly: about {@code capacity / slices} distinct keys are
   * added or touched in each slice. At 10 slices the filter is about a ninth of the size.
   *
   * <p>A burst is absorbed for as long as the false-positive rate can stay within about twice
   * {@code fpp}. After that {@code add} and {@code touch} throw {@link SketchFullException} until
   * the next slice, which has room for its own share again.
   */
  public static SketchSpec<WindowedBloomFilter> steadySpec(
      long capacity, double fpp, Duration window, int slices) {
    return Spec.of(WindowedBloomLayout.sized(capacity, fpp, window, slices, true));
  }

  @Override
  public WindowedBloomFilter withClock(EpochClock clock) {
    return new WindowedBloomFilter(attachment.withClock(clock), layout, guard);
  }

  /**
   * Returns a view whose adds are never refused, for uses such as a cache that only need no key to
   * be missed. Its false-positive rate rises without limit. This handle goes on refusing, and
   * closing either closes both.
   */
  public WindowedBloomFilter allowingOverfill() {
    return new WindowedBloomFilter(attachment, layout, FullnessGuard.NONE);
  }

  /** Adds a key, or extends its life, so that it is found for a whole window from now. */
  public void touch(long key) {
    renewHash(hasher.hash(key));
  }

  /** As {@link #touch(long)}, for text. */
  public void touch(CharSequence key) {
    renewHash(hasher.hash(key));
  }

  /** As {@link #touch(long)}, for a reusable key. */
  public void touch(Key key) {
    renewHash(hasher.hash(key));
  }

  /** As {@link #touch(long)}, for an array. */
  public void touch(byte[] key) {
    touch(key, 0, key.length);
  }

  /** As {@link #touch(long)}, for a range of an array. */
  public void touch(byte[] key, int offset, int length) {
    touch(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #touch(long)}, for a buffer's remaining bytes. */
  public void touch(ByteBuffer key) {
    touch(key, key.position(), key.remaining());
  }

  /** As {@link #touch(long)}, for an absolute range of a buffer. */
  public void touch(ByteBuffer key, int offset, int length) {
    touch(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #touch(long)}, for a whole Agrona buffer. */
  public void touch(DirectBuffer key) {
    touch(key, 0, key.capacity());
  }

  /** As {@link #touch(long)}, for a range of an Agrona buffer. */
  public void touch(DirectBuffer key, int offset, int length) {
    touch(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #touch(long)}, for a range of any other buffer. */
  public <S> void touch(S key, long offset, long length, KeyAccess<S> access) {
    renewHash(hasher.hash(key, offset, length, access));
  }

  /**
   * Makes this filter the union of both. Each key keeps its age, so it expires here when it does
   * there.
   *
   * @throws SketchFullException if the union would be full; nothing changes
   */
  @Override
  public void merge(Sketch other) {
    WindowedBloomFilter source = beforeMerge(other, WindowedBloomFilter.class);
    mergeHere(
        source,
        (WindowedBloomFilter to, WindowedBloomFilter from) ->
            to.bits.merge(from.bits, to.guard, to.budget));
  }

  @Override
  public Statistics statistics() {
    return atHere(
        false,
        (WindowedBloomFilter now) -> {
          Occupancy occupancy = now.occupancy(Occupancy.ALL, 0);
          return FilterHealth.statistics(occupancy, now.health(occupancy));
        });
  }

  @Override
  public Health health() {
    return atHere(
        false,
        (WindowedBloomFilter now) -> now.health(now.occupancy(Occupancy.SAMPLE, layout.fpp())));
  }

  private Occupancy occupancy(long maxBlocks, double enough) {
    return budget != null ? budget.occupancy(maxBlocks) : bits.occupancy(maxBlocks, enough);
  }

  private Health health(Occupancy occupancy) {
    Health time = window.health();
    Health fill =
        budget != null && budget.isSpent()
            ? new Health(
                Health.Status.FAILING, budget.whenFull(layout.keysPerGeneration(), layout.fpp()))
            : FilterHealth.of(occupancy, layout.fpp());
    return fill.status().compareTo(time.status()) > 0 ? fill : time;
  }

  @Override
  protected WindowClock window() {
    return window;
  }

  @Override
  protected Handle viewOf(Handle newest) {
    WindowedBloomFilter view = ((WindowedBloomFilter) newest).withClock(attachment.clock());
    return guard == FullnessGuard.NONE ? view.allowingOverfill() : view;
  }

  @Override
  void prefetch(KeyGroups group) {
    try {
      WindowedBloomFilter now = here(false);
      now.bits.prefetch(group);
    } catch (Lease.Lost moved) {
      prefetch(group);
    }
  }

  @Override
  boolean containsHash(long hash) {
    try {
      WindowedBloomFilter now = here(false);
      return now.bits.contains(hash);
    } catch (Lease.Lost moved) {
      return containsHash(hash);
    }
  }

  @Override
  boolean addHash(long hash) {
    try {
      WindowedBloomFilter now = here(true);
      long epoch = now.window.forUpdate();
      now.guard.beforeAdd(hash, epoch);
      return now.bits.add(hash, epoch);
    } catch (Lease.Lost moved) {
      return addHash(hash);
    }
  }

  private void renewHash(long hash) {
    beforeUpdate();
    try {
      WindowedBloomFilter now = here(true);
      long epoch = now.window.forUpdate();
      now.guard.beforeAdd(hash, epoch);
      now.bits.renew(hash, epoch);
    } catch (Lease.Lost moved) {
      renewHash(hash);
    }
  }
}
