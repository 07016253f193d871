package io.shmsketch.membership;

import io.shmsketch.SketchOption;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.bloom.BlockSizing;
import io.shmsketch.internal.kernel.growing.LayerShape;
import io.shmsketch.internal.kernel.growing.LayerSizing;
import io.shmsketch.internal.kernel.growing.Layers;
import io.shmsketch.internal.legacy.PackedLayers;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;

/**
 * The parameters of a growing filter, whose root has its first layer. {@link Layers} describes the
 * body.
 *
 * @param first the shape of the first layer
 */
record GrowingBloomLayout(LayerSizing sizing, LayerShape first)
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
          GrowingBloomLayout::decode,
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
  }

  private static Layout<GrowingBloomFilter> decode(long[] words) {
    GrowingBloomLayout layout =
        new GrowingBloomLayout(
            new LayerSizing(words[0], Double.longBitsToDouble(words[1]), words[2]),
            LayerShape.unpack(words[3]));
    return words[4] == 0 ? layout : PackedLayers.layout(layout, words[4], words[5]);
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
    return new GrowingBloomLayout(sizing, first);
  }

  @Override
  public TypeDescriptor<GrowingBloomFilter> type() {
    return TYPE;
  }

  @Override
  public int version() {
    return 2;
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.asked("capacity", sizing.capacity()),
        Parameter.asked("fpp", sizing.fpp()),
        Parameter.asked("max-bytes", sizing.maxBytes()),
        Parameter.derived("first-shape", first.pack()));
  }

  @Override
  public long bodyBytes() {
    return Layers.FIRST_LAYER_OFFSET + Layers.paddedBytes(first) - Header.BYTES;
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
