package io.shmsketch.membership;

import io.shmsketch.SketchOption;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.bloom.BlockSizing;
import io.shmsketch.internal.kernel.growing.LayerShape;
import io.shmsketch.internal.kernel.growing.LayerSizing;
import io.shmsketch.internal.kernel.growing.Layers;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;
import org.agrona.BitUtil;

/**
 * The parameters of a growing filter, whose root has its first layer. {@link Layers} describes the
 * body.
 *
 * <p>In layout version 1, the root had the first few layers, which were called packed, and each
 * further layer was a file of its own. The bytes are otherwise the same.
 *
 * @param first the shape of the first layer
 * @param packedLayers the number of layers in a root of version 1, and otherwise 0
 * @param packedBytes the size of those layers
 */
record GrowingBloomLayout(LayerSizing sizing, LayerShape first, int packedLayers, long packedBytes)
    implements Layout<GrowingBloomFilter> {
  static final long DEFAULT_MAX_BYTES = 64L << 30;

  private static final SketchOption MAX_BYTES =
      new SketchOption(
          "max-bytes",
          SketchOption.Kind.INTEGER,
          "N",
          "The size limit of a growing filter (64 GiB).");

  static final TypeDescriptor<GrowingBloomFilter> TYPE =
      new TypeDescriptor<>(
          "growing-bloom",
          GrowingBloomFilter.class,
          words ->
              new GrowingBloomLayout(
                  new LayerSizing(words[0], Double.longBitsToDouble(words[1]), words[2]),
                  LayerShape.unpack(words[3]),
                  Math.toIntExact(words[4]),
                  words[5]),
          List.of(CommonOptions.CAPACITY, CommonOptions.FPP, MAX_BYTES),
          options ->
              GrowingBloomFilter.spec(
                  options.integer(CommonOptions.CAPACITY),
                  options.real(CommonOptions.FPP),
                  options.integer(MAX_BYTES, DEFAULT_MAX_BYTES)),
          keys -> GrowingBloomFilter.spec(Math.max(1, keys / 10), 0.001));

  GrowingBloomLayout {
    BlockSizing.check(sizing.capacity(), sizing.fpp());
    Checks.inRange(
        "max-bytes",
        sizing.maxBytes(),
        Layers.FIRST_LAYER_OFFSET + first.bytes(),
        SketchSpec.MAX_SIZE_IN_BYTES);
    Checks.inRange("packed layers", packedLayers, 0, LayerSizing.MAX_LAYERS);
    Checks.inRange("packed bytes", packedBytes, 0, SketchSpec.MAX_SIZE_IN_BYTES);
    if (packedBytes % BitUtil.CACHE_LINE_LENGTH != 0) {
      throw new IllegalArgumentException("packed layers fill whole lines");
    }
  }

  static GrowingBloomLayout sized(long capacity, double fpp, long maxBytes) {
    BlockSizing.check(capacity, fpp);
    LayerSizing sizing = new LayerSizing(capacity, fpp, maxBytes);
    LayerShape first =
        sizing
            .shapeOf(0)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "fpp " + fpp + " is out of reach with " + capacity + " keys"));
    return new GrowingBloomLayout(sizing, first, 0, 0);
  }

  @Override
  public TypeDescriptor<GrowingBloomFilter> type() {
    return TYPE;
  }

  @Override
  public int version() {
    return packedLayers > 0 ? 1 : 2;
  }

  @Override
  public GrowingBloomLayout upgraded() {
    return new GrowingBloomLayout(sizing, first, 0, 0);
  }

  @Override
  public List<Parameter> parameters() {
    List<Parameter> all =
        List.of(
            Parameter.asked("capacity", sizing.capacity()),
            Parameter.asked("fpp", sizing.fpp()),
            Parameter.asked("max-bytes", sizing.maxBytes()),
            Parameter.derived("first-shape", first.pack()),
            Parameter.derived("packed-layers", packedLayers),
            Parameter.derived("packed-bytes", packedBytes));
    return version() == 1 ? all : all.subList(0, all.size() - 2);
  }

  @Override
  public long bodyBytes() {
    long layers = version() == 1 ? packedBytes : Layers.paddedBytes(first);
    return Layers.FIRST_LAYER_OFFSET + layers - Header.BYTES;
  }

  @Override
  public String accuracy() {
    return "a false-positive rate of at most %s as it grows, up to %s bytes"
        .formatted(sizing.fpp(), sizing.maxBytes());
  }

  @Override
  public boolean grows() {
    return true;
  }

  @Override
  public void initialize(Memory memory) {
    Layers.initialize(memory, first);
  }

  @Override
  public GrowingBloomFilter attach(Attachment attachment) {
    return new GrowingBloomFilter(attachment, sizing);
  }
}
