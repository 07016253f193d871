package io.shmsketch.internal.kernel.growing;

import static io.shmsketch.internal.kernel.growing.LayerSizing.MAX_LAYERS;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.format.Growth;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.memory.Extent;
import io.shmsketch.internal.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Finds, maps and creates the layers of a growing filter.
 *
 * <p>The body is a cache line that holds the top, which is the number of the newest layer; each
 * layer's shape; each layer's count of sampled keys; and then the layers in order, each padded to a
 * whole line.
 *
 * <p>To grow, anyone (1) fixes the next layer's shape by CAS, (2) has its bytes added by {@link
 * Growth}, and (3) raises the top by CAS. Others can repeat each step, so a kill or a full disk
 * between them loses nothing.
 */
public final class Layers {
  static final long TOP_OFFSET = HeaderBytes.BYTES;
  static final long SHAPES_OFFSET = TOP_OFFSET + BitUtil.CACHE_LINE_LENGTH;
  public static final long SAMPLES_OFFSET = SHAPES_OFFSET + MAX_LAYERS * Long.BYTES;
  public static final long FIRST_LAYER_OFFSET =
      SAMPLES_OFFSET + MAX_LAYERS * Long.BYTES + BitUtil.CACHE_LINE_LENGTH;

  private final Memory root;
  private final LayerSizing sizing;

  /** An element is immutable, so threads may fill this in without any ordering. */
  private final @Nullable Layer[] mapped = new Layer[MAX_LAYERS];

  public Layers(Memory root, LayerSizing sizing) {
    this.root = root;
    this.sizing = sizing;
  }

  /** Turns a body of zeros into a filter with one empty layer. */
  public static void initialize(Memory root, LayerShape first) {
    root.putPlain(SHAPES_OFFSET, first.pack());
  }

  /** Returns the bytes that a layer takes. */
  public static long paddedBytes(LayerShape shape) {
    return BitUtil.align(shape.bytes(), BitUtil.CACHE_LINE_LENGTH);
  }

  /** Returns the number of the newest layer. */
  public int top() {
    long top = root.getVolatile(TOP_OFFSET);
    if (top < 0 || top >= MAX_LAYERS) {
      throw new SketchDamagedException("an impossible number of layers");
    }
    return (int) top;
  }

  /** Returns a layer at or below the top. */
  Layer get(int layer) {
    Layer found = mapped[layer];
    return found != null ? found : map(layer, false);
  }

  /** Maps and returns the layers in use. */
  public List<Layer> all() {
    List<Layer> all = new ArrayList<>();
    for (int layer = 0, top = top(); layer <= top; layer++) {
      all.add(get(layer));
    }
    return all;
  }

  /**
   * Does steps 1 and 2, or for a reader maps the layer if it exists. Returns false at the size
   * limit.
   */
  public boolean prepare(int layer) {
    if (layer < MAX_LAYERS && mapped[layer] != null) {
      return true;
    }
    Optional<LayerShape> next = nextShape(layer);
    if (next.isEmpty()) {
      return false;
    }
    if (!root.isReadOnly()) {
      root.compareAndSetAtomically(shapeOffset(layer), 0, next.get().pack());
      map(layer, true);
    } else if (Growth.length(root) > offsetOf(layer)) {
      map(layer, false);
    }
    return true;
  }

  boolean canGrow(int layer) {
    return nextShape(layer).isPresent();
  }

  /** Does step 3, unless somebody has. */
  void publish(int layer) {
    root.compareAndSet(TOP_OFFSET, layer - 1, layer);
  }

  /** Returns where a layer starts, which is the length of a sketch that has those before it. */
  public long offsetOf(int layer) {
    long offset = FIRST_LAYER_OFFSET;
    for (int before = 0; before < layer; before++) {
      offset += paddedBytes(shape(before));
    }
    return offset;
  }

  /** Fills a zeroed body with as many layers as its length has room for. */
  public void copyTo(Memory target) {
    for (int layer = 0; offsetOf(layer) < target.size(); layer++) {
      get(layer).copyTo(target, offsetOf(layer));
      target.putPlain(TOP_OFFSET, layer);
      target.putPlain(shapeOffset(layer), shape(layer).pack());
      target.putPlain(samplesOffset(layer), root.getVolatile(samplesOffset(layer)));
    }
  }

  private Optional<LayerShape> nextShape(int layer) {
    if (layer < MAX_LAYERS && root.getVolatile(shapeOffset(layer)) != 0) {
      return Optional.of(shape(layer));
    }
    return sizing.shapeOf(layer).filter(shape -> fits(layer, shape));
  }

  private boolean fits(int layer, LayerShape shape) {
    return offsetOf(layer) + shape.bytes() <= sizing.maxBytes();
  }

  private Layer map(int layer, boolean create) {
    LayerShape shape = shape(layer);
    if (!fits(layer, shape)) {
      throw new SketchDamagedException("a layer passes the size limit");
    }
    Extent extent =
        create
            ? Growth.extend(root, offsetOf(layer), paddedBytes(shape))
            : Growth.extent(root, offsetOf(layer), shape.bytes());
    Layer found = shape.at(extent.memory(), extent.base());
    mapped[layer] = found;
    return found;
  }

  private LayerShape shape(int layer) {
    try {
      return LayerShape.unpack(root.getVolatile(shapeOffset(layer)));
    } catch (IllegalArgumentException e) {
      throw new SketchDamagedException("an impossible shape of layer " + layer);
    }
  }

  private static long shapeOffset(int layer) {
    return SHAPES_OFFSET + (long) layer * Long.BYTES;
  }

  static long samplesOffset(int layer) {
    return SAMPLES_OFFSET + (long) layer * Long.BYTES;
  }
}
