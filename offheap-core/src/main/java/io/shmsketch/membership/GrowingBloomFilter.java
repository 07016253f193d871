package io.shmsketch.membership;

import static io.shmsketch.membership.GrowingBloomLayout.TICKS_OFFSET;

import io.shmsketch.Health;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.bloom.BloomBits;
import io.shmsketch.internal.kernel.bloom.Occupancy;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A Bloom filter that needs no capacity: it adds a layer four times as large whenever the last is
 * full, and keeps its overall false-positive rate (Almeida et al.). Other processes follow by
 * themselves. It lives in a store, or in direct memory of its own.
 *
 * <p>The add that creates a layer, and each process's first use of one, allocates and does I/O;
 * {@link #prepareGrowth} does that ahead of need. If it fails, the add throws {@link
 * UncheckedIOException}. At the size limit a new key throws {@link SketchFullException}. Either way
 * nothing changes.
 */
public final class GrowingBloomFilter extends DedupFilter {
  /*
   * An add that finds the key in no older layer races for the newest. The winner reads the top
   * again. If the filter has grown, a racer may have missed these bits and won a later layer, so it
   * checks those in between, and must win the newest too.
   */

  private static final int SAMPLING_HASH = BlockShape.MAX_PARTITIONS;

  private static final long MAX_TICKS = 1 << 20;

  private final GrowingBloomLayout layout;
  private final Layers layers;

  GrowingBloomFilter(Attachment attachment, GrowingBloomLayout layout) {
    super(attachment);
    this.layout = layout;
    this.layers = new Layers(memory, layout);
    boolean allMapped = false;
    try {
      allLayers();
      allMapped = true;
    } finally {
      if (!allMapped) {
        layers.separate().forEach(Memory::close);
      }
    }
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
      return layers.prepare(allLayers().size());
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
    List<Occupancy> all =
        allLayers().stream().map(layer -> layer.occupancy(Occupancy.ALL)).toList();
    return new Statistics(
        all.stream().mapToLong(Occupancy::keys).sum(),
        all.get(all.size() - 1).fill(),
        Math.min(1, all.stream().mapToDouble(Occupancy::rate).sum()),
        health());
  }

  @Override
  public Health health() {
    int top = layers.top();
    return isFull(top) && !layers.canGrow(top + 1)
        ? new Health(Health.Status.WARNING, atLimit())
        : Health.OK;
  }

  @Override
  public void preTouch() {
    allLayers();
    super.preTouch();
    layers.separate().forEach(Memory::preTouch);
  }

  @Override
  public void flush() throws IOException {
    allLayers();
    for (Memory layer : layers.separate()) {
      layer.force();
    }
    super.flush();
  }

  @Override
  public void close() {
    super.close();
    layers.separate().forEach(Memory::close);
  }

  @Override
  protected Spec<?> specOfCopy() {
    int count = layerCount();
    return new Spec<>(layout.packing(count, layers.bytes(count)), spec.seed(), spec.keyType());
  }

  @Override
  protected void copyBodyTo(Memory target) {
    long base = GrowingBloomLayout.PACKED_OFFSET;
    for (int layer = 0; base < target.size(); layer++) {
      BloomBits source = layers.get(layer);
      new BloomBits(target, base, source.shape()).copy(source);
      target.putPlain(GrowingBloomLayout.TOP_OFFSET, layer);
      target.putPlain(Layers.shapeOffset(layer), source.shape().pack());
      target.putPlain(ticksOffset(layer), memory.getVolatile(ticksOffset(layer)));
      base += GrowingBloomLayout.padded(source.shape().bytes());
    }
  }

  @Override
  protected void verifyBody() {
    if (allLayers().size() < layout.packedLayers()) {
      throw new SketchDamagedException("it has lost count of its layers");
    }
    IntStream.range(0, GrowingBloomLayout.MAX_LAYERS).forEach(this::checkTicks);
  }

  private List<BloomBits> allLayers() {
    return IntStream.rangeClosed(0, layers.top()).mapToObj(layers::get).toList();
  }

  @Override
  void prefetch(KeyGroups group) {
    int top = layers.top();
    // An absent key seldom gets past an older layer's first block.
    for (int layer = 0; layer <= top; layer++) {
      BloomBits bits = layers.get(layer);
      bits.prefetch(group, layer == top ? bits.shape().partitions() : 1);
    }
  }

  @Override
  boolean containsHash(long hash) {
    int top = layers.top();
    touch(hash, top);
    return isInAny(hash, 0, top);
  }

  @Override
  void containsGroup(KeyGroups group, boolean[] answers) {
    prefetch(group);
    int top = layers.top();
    for (int i = 0; i < group.size(); i++) {
      answers[group.start() + i] = isInAny(group.hashes()[i], 0, top);
    }
  }

  @Override
  boolean addHash(long hash) {
    touch(hash, layers.top());
    return addPrefetched(hash);
  }

  @Override
  boolean addPrefetched(long hash) {
    int checked = 0;
    int top = layers.top();
    while (!isInAny(hash, checked, top - 1)) {
      if (isFull(top)) {
        if (layers.get(top).contains(hash)) {
          return false;
        }
        grow(top + 1);
        checked = top;
      } else {
        if (!layers.get(top).add(hash)) {
          return false;
        }
        if ((Hashes.derive(hash, SAMPLING_HASH) >>> 1) >>> (63 - layout.sampleShift(top)) == 0) {
          memory.getAndAdd(ticksOffset(top), 1);
        }
        if (layers.top() == top) {
          return true;
        }
        checked = top + 1;
      }
      top = layers.top();
    }
    return false;
  }

  /** Overlaps the misses in the large layers, which branches would otherwise take in turn. */
  private void touch(long hash, int top) {
    for (int layer = top;
        layer >= 0 && Memory.dwarfsCache(layers.get(layer).shape().bytes());
        layer--) {
      layers.get(layer).touch(hash);
    }
  }

  /** Looks in the newest layer first, since it holds the most. */
  private boolean isInAny(long hash, int oldest, int newest) {
    for (int layer = newest; layer >= oldest; layer--) {
      if (layers.get(layer).contains(hash)) {
        return true;
      }
    }
    return false;
  }

  private boolean isFull(int layer) {
    return memory.getPlain(ticksOffset(layer))
        >= layout.keysOf(layer) >>> layout.sampleShift(layer);
  }

  /** Racers overshoot a little. Far more would make one add create layer after layer. */
  private void checkTicks(int layer) {
    long ticks = memory.getVolatile(ticksOffset(layer));
    if (ticks < 0 || ticks > MAX_TICKS) {
      throw new SketchDamagedException("an impossible count in layer " + layer);
    }
  }

  private void grow(int layer) {
    checkTicks(layer - 1);
    if (!layers.prepare(layer)) {
      throw new SketchFullException("the growing filter is " + atLimit());
    }
    layers.publish(layer);
  }

  private static String atLimit() {
    return "at its limit, so new keys are refused; rebuild it with a higher max-bytes or fpp";
  }

  private static long ticksOffset(int layer) {
    return TICKS_OFFSET + (long) layer * Long.BYTES;
  }
}
