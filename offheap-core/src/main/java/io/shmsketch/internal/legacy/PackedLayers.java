package io.shmsketch.internal.legacy;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.growing.LayerSizing;
import io.shmsketch.internal.kernel.growing.Layers;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import java.util.ArrayList;
import java.util.List;
import org.agrona.BitUtil;

/**
 * Layout 1 of the growing Bloom filter. Its root had the first few layers, which were called
 * packed, and each further layer was a file of its own. The store presents those files as the
 * root's extents, and the bytes are then those of layout 2.
 */
public final class PackedLayers {
  private PackedLayers() {}

  /** Returns the layout of a root that has so many layers, which take so many bytes. */
  public static <T extends Sketch> Layout<T> layout(Layout<T> upgraded, long layers, long bytes) {
    Checks.inRange("packed layers", layers, 1, LayerSizing.MAX_LAYERS);
    Checks.inRange("packed bytes", bytes, 0, SketchSpec.MAX_SIZE_IN_BYTES);
    if (bytes % BitUtil.CACHE_LINE_LENGTH != 0) {
      throw new IllegalArgumentException("packed layers fill whole lines");
    }
    List<Parameter> parameters = new ArrayList<>(upgraded.parameters());
    parameters.add(Parameter.derived("packed-layers", layers));
    parameters.add(Parameter.derived("packed-bytes", bytes));
    long body = Layers.FIRST_LAYER_OFFSET + bytes - Header.BYTES;
    return new OldLayout<>(upgraded, 1, parameters, body, true, upgraded::attach);
  }
}
