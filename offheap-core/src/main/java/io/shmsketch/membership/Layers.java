package io.shmsketch.membership;

import static io.shmsketch.membership.GrowingBloomLayout.MAX_LAYERS;
import static io.shmsketch.membership.GrowingBloomLayout.PACKED_OFFSET;
import static io.shmsketch.membership.GrowingBloomLayout.SHAPES_OFFSET;
import static io.shmsketch.membership.GrowingBloomLayout.TOP_OFFSET;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.bloom.BlockSizing;
import io.shmsketch.internal.kernel.bloom.BloomBits;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds, maps and creates a growing filter's layers. To grow, anyone (1) fixes the next layer's
 * shape by CAS, (2) has its memory created, and (3) raises the top by CAS. Each step can be
 * repeated by others, so a kill or a full disk between them loses nothing.
 */
final class Layers {
  private final Memory root;
  private final GrowingBloomLayout layout;
  private final AtomicReferenceArray<BloomBits> mapped = new AtomicReferenceArray<>(MAX_LAYERS);

  Layers(Memory root, GrowingBloomLayout layout) {
    this.root = root;
    this.layout = layout;
    long base = PACKED_OFFSET;
    for (int layer = 0; layer < layout.packedLayers(); layer++) {
      mapped.set(layer, new BloomBits(root, base, shape(layer)));
      base += GrowingBloomLayout.padded(shape(layer).bytes());
    }
    if (base != root.size()) {
      throw new SketchDamagedException("its layers do not fill it");
    }
  }

  /** Returns the number of the newest layer. */
  int top() {
    long top = root.getVolatile(TOP_OFFSET);
    if (top < 0 || top >= MAX_LAYERS) {
      throw new SketchDamagedException("an impossible number of layers");
    }
    return (int) top;
  }

  /** Returns a layer at or below the top. */
  BloomBits get(int layer) {
    BloomBits bits = mapped.get(layer);
    return bits != null ? bits : mapExisting(layer);
  }

  private BloomBits mapExisting(int layer) {
    BloomBits bits = map(layer, false);
    if (bits != null) {
      return bits;
    }
    if (root.getVolatile(StatusWords.CLAIM) != 0) {
      throw new SketchRetiredException();
    }
    throw new SketchDamagedException(
        "the file of layer " + layer + " is missing; a grown filter is copied by a snapshot");
  }

  /**
   * Does steps 1 and 2, or if read-only maps the layer if it exists. Returns false at the size
   * limit.
   */
  boolean prepare(int layer) {
    if (layer < MAX_LAYERS && mapped.get(layer) != null) {
      return true;
    }
    Optional<BlockShape> next = nextShape(layer);
    if (next.isEmpty()) {
      return false;
    }
    if (!root.isReadOnly()) {
      root.compareAndSet(shapeOffset(layer), 0, next.get().pack());
    } else if (root.getVolatile(shapeOffset(layer)) == 0) {
      return true;
    }
    if (map(layer, !root.isReadOnly()) == null && !root.isReadOnly()) {
      throw new SketchRetiredException(); // its layers were removed with it
    }
    return true;
  }

  boolean canGrow(int layer) {
    return nextShape(layer).isPresent();
  }

  private Optional<BlockShape> nextShape(int layer) {
    if (layer < MAX_LAYERS && root.getVolatile(shapeOffset(layer)) != 0) {
      return Optional.of(shape(layer));
    }
    return GrowingBloomLayout.shapeOf(layout.capacity(), layout.fpp(), layer)
        .filter(shape -> fits(layer, shape));
  }

  private boolean fits(int layer, BlockShape shape) {
    return PACKED_OFFSET + bytes(layer) + shape.bytes() <= layout.maxBytes();
  }

  /** Does step 3, unless somebody has. */
  void publish(int layer) {
    root.compareAndSet(TOP_OFFSET, layer - 1, layer);
  }

  /** Returns the padded size of the first {@code count} layers. */
  long bytes(int count) {
    return IntStream.range(0, count)
        .mapToLong(layer -> GrowingBloomLayout.padded(shape(layer).bytes()))
        .sum();
  }

  /** Returns the memory of each mapped layer that is not part of the root. */
  List<Memory> separate() {
    return IntStream.range(layout.packedLayers(), MAX_LAYERS)
        .mapToObj(mapped::get)
        .filter(Objects::nonNull)
        .map(BloomBits::memory)
        .toList();
  }

  private @Nullable BloomBits map(int layer, boolean create) {
    BlockShape shape = shape(layer);
    if (!fits(layer, shape)) {
      throw new SketchDamagedException("a layer passes the size limit");
    }
    Spec<BloomFilter> spec =
        Spec.of(
            new BloomLayout(
                Math.min(layout.keysOf(layer), BlockSizing.MAX_CAPACITY), layout.fpp(), shape));
    Optional<Memory> memory;
    try {
      memory = root.backing().layer(layer, spec, create);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (memory.isPresent()
        && (!mapped.compareAndSet(layer, null, new BloomBits(memory.get(), Header.BYTES, shape))
            || root.isClosed())) {
      memory.get().close();
    }
    return mapped.get(layer);
  }

  private BlockShape shape(int layer) {
    try {
      return BlockShape.unpack(root.getVolatile(shapeOffset(layer)));
    } catch (IllegalArgumentException e) {
      throw new SketchDamagedException("an impossible shape of layer " + layer);
    }
  }

  static long shapeOffset(int layer) {
    return SHAPES_OFFSET + (long) layer * Long.BYTES;
  }
}
