package io.shmsketch.internal.kernel.growing;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFullException;
import io.shmsketch.internal.format.Growth;
import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.growing.Layer.Outcome;
import io.shmsketch.internal.key.Batches;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The growing filter's algorithm. A key is present if any layer has it, and new keys go to the
 * newest layer until that is full.
 *
 * <p>At most one caller may get true for a key, even while the filter grows. An add that finds the
 * key in no older layer races for the newest. The winner then reads the top again. If the filter
 * has grown, a racer may have missed this key and won a later layer, so the add checks the layers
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

  /** In a layer of so many keys, it does no harm that each racer overfills it by a whole group. */
  private static final long LARGE_LAYER_KEYS = 1 << 17;

  private final Memory root;
  private final LayerSizing sizing;
  private final Layers layers;
  private final long[] samplesWhenFull = new long[LayerSizing.MAX_LAYERS];

  /** A key is sampled if its derived hash has no bit of the layer's mask. */
  private final long[] sampleMasks = new long[LayerSizing.MAX_LAYERS];

  public LayeredBloom(Memory root, LayerSizing sizing) {
    this.root = root;
    this.sizing = sizing;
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
    int top = layers.top();
    long absent = absentUpTo(top, top, group);
    for (int i = 0; i < group.size(); i++) {
      answers[group.start() + i] = (absent >>> i & 1) == 0;
    }
  }

  public boolean add(long hash) {
    int top = layers.top();
    prefetch(hash, top);
    return !isInAny(hash, 0, top - 1) && addFrom(top, hash);
  }

  /**
   * Adds a group's keys in order. The older layers are searched for all of them first, which to
   * other processes looks like so many adds that are slow to go on.
   */
  public void addGroup(KeyGroups group, boolean @Nullable [] answers) {
    int i = 0;
    try {
      int top = layers.top();
      long absent = absentUpTo(top - 1, top, group);
      if (absent != 0) {
        layers.get(top).prefetch(group, true);
      }
      long[] hashes = group.hashes();
      boolean roomy = sizing.keysOf(top) >= LARGE_LAYER_KEYS && !isFull(top);
      i = roomy ? addTogether(top, group, absent, answers) : 0;
      for (; i < group.size(); i++) {
        boolean won = (absent >>> i & 1) != 0 && addFrom(top, hashes[i]);
        if (answers != null) {
          answers[group.start() + i] = won;
        }
      }
    } catch (RuntimeException e) {
      throw Batches.stopped(e, group.done() + i);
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

  /**
   * Races for many keys before it reads the top again, so that their atomics can overlap. Returns
   * how many keys it has answered, which is all of them unless the layer ran out of room.
   */
  private int addTogether(int top, KeyGroups group, long absent, boolean @Nullable [] answers) {
    Layer layer = layers.get(top);
    long[] hashes = group.hashes();
    long won = 0;
    int end = group.size();
    for (long rest = absent; rest != 0; rest &= rest - 1) {
      int i = Long.numberOfTrailingZeros(rest);
      Outcome outcome = layer.addUnordered(hashes[i]);
      if (outcome == Outcome.NO_ROOM) {
        end = i;
        break;
      }
      won |= outcome == Outcome.WON ? 1L << i : 0;
    }
    count(top, hashes, won);
    VarHandle.fullFence();
    for (long rest = layers.top() == top ? 0 : won; rest != 0; rest &= rest - 1) {
      if (!winsLaterLayers(top, hashes[Long.numberOfTrailingZeros(rest)])) {
        won ^= Long.lowestOneBit(rest);
      }
    }
    for (int i = 0; answers != null && i < end; i++) {
      answers[group.start() + i] = (won >>> i & 1) != 0;
    }
    return end;
  }

  /** Adds a key that no older layer had after {@code seenTop} was read as the top. */
  private boolean addFrom(int seenTop, long hash) {
    int top = seenTop;
    while (true) {
      Outcome outcome = isFull(top) ? Outcome.NO_ROOM : addTo(top, hash);
      if (outcome != Outcome.NO_ROOM) {
        return outcome == Outcome.WON && (layers.top() == top || winsLaterLayers(top, hash));
      }
      if (layers.get(top).contains(hash)) {
        return false;
      }
      grow(top + 1);
      int newest = layers.top();
      if (isInAny(hash, top, newest - 1)) { // A racer may have added it to the full layer since.
        return false;
      }
      top = newest;
    }
  }

  /**
   * Goes on with a key that has won a layer, until it has won the newest. The key is recorded by
   * now, so rather than be refused it enters even a layer that counts as full.
   */
  private boolean winsLaterLayers(int wonLayer, long hash) {
    int unchecked = wonLayer + 1;
    for (int top = layers.top(); top >= unchecked; top = layers.top()) {
      Outcome outcome = isInAny(hash, unchecked, top - 1) ? Outcome.PRESENT : addTo(top, hash);
      if (outcome == Outcome.PRESENT) {
        return false;
      }
      if (outcome == Outcome.NO_ROOM) { // It has no slot for a racer either.
        grow(top + 1);
      }
      unchecked = top + 1;
    }
    return true;
  }

  private Outcome addTo(int layer, long hash) {
    Outcome outcome = layers.get(layer).add(hash);
    if (outcome == Outcome.WON && isSampled(layer, hash)) {
      root.getAndAdd(Layers.samplesOffset(layer), 1);
    }
    return outcome;
  }

  private void count(int layer, long[] hashes, long won) {
    int samples = 0;
    for (long rest = won; rest != 0; rest &= rest - 1) {
      samples += isSampled(layer, hashes[Long.numberOfTrailingZeros(rest)]) ? 1 : 0;
    }
    if (samples > 0) {
      root.getAndAdd(Layers.samplesOffset(layer), samples);
    }
  }

  private boolean isSampled(int layer, long hash) {
    return (Hashes.derive(hash, SAMPLING_HASH) & sampleMasks[layer]) == 0;
  }

  /** Overlaps the misses in the large layers, which branches would otherwise take in turn. */
  private void prefetch(long hash, int top) {
    int layer = top;
    while (layer >= 0 && layers.get(layer).prefetch(hash)) {
      layer--;
    }
  }

  /** Returns a mask with bit {@code i} set if no layer up to {@code last} has the group's key i. */
  private long absentUpTo(int last, int top, KeyGroups group) {
    long absent = -1L >>> -group.size();
    for (int number = 0; number <= last && absent != 0; number++) {
      Layer layer = layers.get(number);
      layer.prefetch(group, number == top);
      absent = absentIn(layer, group.hashes(), absent);
    }
    return absent;
  }

  private static long absentIn(Layer layer, long[] hashes, long wanted) {
    long absent = wanted;
    for (long rest = wanted; rest != 0; rest &= rest - 1) {
      if (layer.contains(hashes[Long.numberOfTrailingZeros(rest)])) {
        absent ^= Long.lowestOneBit(rest);
      }
    }
    return absent;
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
