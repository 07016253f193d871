package io.shmsketch.membership;

import io.shmsketch.Health;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.kernel.bloom.Occupancy;
import io.shmsketch.internal.kernel.growing.Layer;
import io.shmsketch.internal.kernel.growing.LayerSizing;
import io.shmsketch.internal.kernel.growing.LayeredBloom;
import io.shmsketch.internal.kernel.growing.Layers;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter that needs no capacity: it adds a layer four times as large whenever the last is
 * full, and keeps its overall false-positive rate (Almeida et al.). Other processes follow by
 * themselves. It grows inside its one file, or in direct memory of its own.
 *
 * <p>At rates from about 1e-10 to 5e-9, a layer stores fingerprints of its keys in place of Bloom
 * bits. That takes no more space, and makes an add about twice as fast.
 *
 * <p>The add that creates a layer, and each process's first use of one, allocates and does I/O;
 * {@link #prepareGrowth} does that ahead of need. If it fails, the add throws {@link
 * UncheckedIOException}. At the size limit a new key throws {@link SketchFullException}. Either way
 * nothing changes.
 */
public final class GrowingBloomFilter extends DedupFilter {
  private final LayeredBloom filter;
  private final Layers layers;

  GrowingBloomFilter(Attachment attachment, LayerSizing sizing) {
    super(attachment);
    this.filter = new LayeredBloom(memory, sizing);
    this.layers = filter.layers();
    layers.all(); // A missing layer fails the open, and not some later query.
  }

  /**
   * Returns the spec of a filter that starts with room for {@code initialCapacity} keys and grows
   * to at most 64 GiB. Growth also ends at about {@code fpp * 1e18} keys, where a 64-bit hash runs
   * out.
   */
  public static SketchSpec<GrowingBloomFilter> spec(long initialCapacity, double fpp) {
    return spec(initialCapacity, fpp, GrowingBloomLayout.DEFAULT_MAX_BYTES);
  }

  /** As {@link #spec(long, double)}, with another size limit. */
  public static SketchSpec<GrowingBloomFilter> spec(
      long initialCapacity, double fpp, long maxBytes) {
    return Spec.of(GrowingBloomLayout.sized(initialCapacity, fpp, maxBytes));
  }

  /**
   * Creates the next layer if need be, and maps all, so that no add or query has to. Call it from
   * time to time off the hot path, in each process. Returns false if the filter can grow no more.
   */
  public boolean prepareGrowth() throws IOException {
    try {
      return layers.prepare(layers.all().size());
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** Returns the number of layers in use. */
  public int layerCount() {
    return layers.top() + 1;
  }

  /** {@inheritDoc} The fill is that of the newest layer. */
  @Override
  public Statistics statistics() {
    List<Occupancy> all = layers.all().stream().map(Layer::occupancy).toList();
    return new Statistics(
        all.stream().mapToLong(Occupancy::keys).sum(),
        all.get(all.size() - 1).fill(),
        Math.min(1, all.stream().mapToDouble(Occupancy::rate).sum()),
        health());
  }

  @Override
  public Health health() {
    return filter.isAtLimit()
        ? new Health(Health.Status.WARNING, LayeredBloom.AT_LIMIT)
        : Health.OK;
  }

  @Override
  protected long lengthOfCopy() {
    return layers.offsetOf(layerCount());
  }

  @Override
  protected void copyBodyTo(Memory target) {
    layers.copyTo(target);
  }

  @Override
  protected void verifyBody() {
    filter.verify();
  }

  @Override
  void prefetch(KeyGroups group) {
    // Both operations on a group start their own misses, a layer at a time.
  }

  @Override
  boolean containsHash(long hash) {
    return filter.contains(hash);
  }

  @Override
  void containsGroup(KeyGroups group, boolean[] answers) {
    filter.containsGroup(group, answers);
  }

  @Override
  boolean addHash(long hash) {
    return filter.add(hash);
  }

  @Override
  void addGroup(KeyGroups group, boolean @Nullable [] answers) {
    filter.addGroup(group, answers);
  }
}
