package io.shmsketch.internal.kernel.growing;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFullException;
import io.shmsketch.internal.format.Growth;
import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.growing.Layer.Outcome;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;
import java.util.stream.IntStream;

/**
 * The growing filter's algorithm. A key is present if any layer has it, and new keys go to the
 * newest layer until that is full.
 *
 * <p>At most one caller may get true for a key, even while the filter grows. An add that finds the
 * key in no older layer races for the newest. The winner then reads the top again. If the filter
 * has grown, a racer may have missed these bits and won a later layer, so the add checks the layers
 * in between, and must win the newest too.
 */
public final class LayeredBloom {
  /** Says why a filter refuses keys, and what to do. */
  public static final String AT_LIMIT =
      "at its limit, so new keys are refused; rebuild it with a higher max-bytes or fpp";

  /** The index of the derived hash that picks the sampled keys. No partition uses it. */
  private static final int SAMPLING_HASH = BlockShape.MAX_PARTITIONS;

  /** Racers overshoot a full layer's count a little. Far more than that is damage. */
  private static final long MAX_SAMPLES = 1 << 20;

  private final Memory root;
  private final Layers layers;
  private final long[] samplesWhenFull = new long[LayerSizing.MAX_LAYERS];

  /** A key is sampled if its derived hash has no bit of the layer's mask. */
  private final long[] sampleMasks = new long[LayerSizing.MAX_LAYERS];

  public LayeredBloom(Memory root, LayerSizing sizing) {
    this.root = root;
    this.layers = new Layers(root, sizing);
    for (int layer = 0; layer < LayerSizing.MAX_LAYERS; layer++) {
      samplesWhenFull[layer] = sizing.samplesWhenFull(layer);
      sampleMasks[layer] = ~(-1L >>> sizing.sampleShift(layer));
    }
  }

  public Layers layers() {
    return layers;
  }

  public boolean contains(long hash) {
    int top = layers.top();
    prefetch(hash, top);
    return isInAny(hash, 0, top);
  }

  public void containsGroup(KeyGroups group, boolean[] answers) {
    prefetch(group);
    int top = layers.top();
    for (int i = 0; i < group.size(); i++) {
      answers[group.start() + i] = isInAny(group.hashes()[i], 0, top);
    }
  }

  public boolean add(long hash) {
    prefetch(hash, layers.top());
    return addPrefetched(hash);
  }

  /** As {@link #add}, for a key whose cache misses have been started. */
  public boolean addPrefetched(long hash) {
    int checked = 0;
    int top = layers.top();
    while (!isInAny(hash, checked, top - 1)) {
      Outcome outcome = addTo(top, hash);
      if (outcome == Outcome.PRESENT) {
        return false;
      }
      if (outcome == Outcome.NO_ROOM) {
        grow(top + 1);
        checked = top; // A racer may have found room since.
      } else if (layers.top() == top) {
        return true;
      } else {
        checked = top + 1;
      }
      top = layers.top();
    }
    return false;
  }

  /** Starts a group's cache misses. */
  public void prefetch(KeyGroups group) {
    int top = layers.top();
    for (int layer = 0; layer <= top; layer++) {
      layers.get(layer).prefetch(group, layer == top);
    }
  }

  /** Returns whether the newest layer is full, and there can be no further one. */
  public boolean isAtLimit() {
    int top = layers.top();
    return isFull(top) && !layers.canGrow(top + 1);
  }

  /** Throws {@link SketchDamagedException} if the counts or the layers are impossible. */
  public void verify() {
    IntStream.range(0, LayerSizing.MAX_LAYERS).forEach(this::checkSamples);
    long length = Growth.length(root);
    int inUse = layers.all().size();
    // One layer past the top may have been prepared.
    if (length > layers.offsetOf(inUse) && length > layers.offsetOf(inUse + 1)) {
      throw new SketchDamagedException("it has lost count of its layers");
    }
  }

  private Outcome addTo(int number, long hash) {
    Layer layer = layers.get(number);
    if (isFull(number)) {
      return layer.contains(hash) ? Outcome.PRESENT : Outcome.NO_ROOM;
    }
    Outcome outcome = layer.add(hash);
    if (outcome == Outcome.WON && (Hashes.derive(hash, SAMPLING_HASH) & sampleMasks[number]) == 0) {
      root.getAndAdd(Layers.samplesOffset(number), 1);
    }
    return outcome;
  }

  /** Overlaps the misses in the large layers, which branches would otherwise take in turn. */
  private void prefetch(long hash, int top) {
    int layer = top;
    while (layer >= 0 && layers.get(layer).prefetch(hash)) {
      layer--;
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
    return root.getPlain(Layers.samplesOffset(layer)) >= samplesWhenFull[layer];
  }

  private void checkSamples(int layer) {
    long samples = root.getVolatile(Layers.samplesOffset(layer));
    if (samples < 0 || samples > MAX_SAMPLES) {
      throw new SketchDamagedException("an impossible count in layer " + layer);
    }
  }

  private void grow(int layer) {
    checkSamples(layer - 1); // Damaged counts would make one add create layer after layer.
    if (!layers.prepare(layer)) {
      throw new SketchFullException("the growing filter is " + AT_LIMIT);
    }
    layers.publish(layer);
  }
}
