package io.shmsketch.membership;

import io.shmsketch.SketchSpec;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.bloom.BlockSizing;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.SketchType;
import java.util.List;
import java.util.Optional;
import org.agrona.BitUtil;

/**
 * The body is: a line that holds the number of layers less one; each layer's shape; each layer's
 * ticks; and the bits of the first {@code packedLayers} layers. A new filter packs one layer and a
 * copy packs all. Each further layer is memory of its own, laid out as a plain Bloom filter.
 *
 * @param first the shape of layer 0
 * @param packedBytes the size of the packed layers, each padded to a whole line
 */
record GrowingBloomLayout(
    long capacity, double fpp, long maxBytes, BlockShape first, int packedLayers, long packedBytes)
    implements Layout<GrowingBloomFilter> {
  static final long DEFAULT_MAX_BYTES = 64L << 30;
  static final int MAX_LAYERS = 24;

  static final long TOP_OFFSET = Header.BYTES;
  static final long SHAPES_OFFSET = TOP_OFFSET + BitUtil.CACHE_LINE_LENGTH;
  static final long TICKS_OFFSET = SHAPES_OFFSET + MAX_LAYERS * Long.BYTES;
  static final long PACKED_OFFSET =
      TICKS_OFFSET + MAX_LAYERS * Long.BYTES + BitUtil.CACHE_LINE_LENGTH;

  /** Each layer holds 2^this times the keys of the one before: few layers make fast queries. */
  private static final int GROWTH_SHIFT = 2;

  /** Each layer's rate is this share of the one before. */
  private static final double TIGHTENING = 0.75;

  /** The part of the rate that is set aside for keys whose whole hashes collide. */
  private static final double COLLISION_SHARE = 0.25;

  /** Room for the error of counting by sample, which is five of its standard deviations. */
  private static final double SLACK = 1.04;

  private static final int MIN_TICKS_SHIFT = 14;

  static final SketchType<GrowingBloomFilter> TYPE =
      new SketchType<>(
          "growing-bloom",
          GrowingBloomFilter.class,
          words ->
              new GrowingBloomLayout(
                  words[0],
                  Double.longBitsToDouble(words[1]),
                  words[2],
                  BlockShape.unpack(words[3]),
                  Math.toIntExact(words[4]),
                  words[5]),
          options ->
              GrowingBloomFilter.spec(
                  options.integer("capacity"),
                  options.real("fpp"),
                  options.integer("max-bytes", DEFAULT_MAX_BYTES)));

  GrowingBloomLayout {
    BlockSizing.check(capacity, fpp);
    Checks.inRange(
        "max-bytes", maxBytes, PACKED_OFFSET + first.bytes(), SketchSpec.MAX_SIZE_IN_BYTES);
    Checks.inRange("packed layers", packedLayers, 1, MAX_LAYERS);
    if (Checks.inRange("packed bytes", packedBytes, 0, SketchSpec.MAX_SIZE_IN_BYTES)
        != padded(packedBytes)) {
      throw new IllegalArgumentException("packed layers fill whole lines");
    }
  }

  static GrowingBloomLayout sized(long capacity, double fpp, long maxBytes) {
    BlockSizing.check(capacity, fpp);
    BlockShape first =
        shapeOf(capacity, fpp, 0)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "fpp " + fpp + " is out of reach with " + capacity + " keys"));
    return new GrowingBloomLayout(capacity, fpp, maxBytes, first, 1, padded(first.bytes()));
  }

  /**
   * Returns the shape for a layer, unless a 64-bit hash cannot keep the rate with that many keys.
   */
  static Optional<BlockShape> shapeOf(long capacity, double fpp, int layer) {
    double keys = SLACK * Math.scalb((double) capacity, GROWTH_SHIFT * layer);
    double collisions = 2.01 * keys * 0x1p-64;
    double collisionsSoFar = collisions / (1 - 1.0 / (1 << GROWTH_SHIFT));
    if (layer >= MAX_LAYERS || keys > 1e11 || collisionsSoFar > COLLISION_SHARE * fpp) {
      return Optional.empty();
    }
    double rate =
        fpp * (1 - COLLISION_SHARE) * (1 - TIGHTENING) * StrictMath.pow(TIGHTENING, layer);
    return Optional.of(BloomLayout.sized((long) keys + 16, rate + collisions).shape());
  }

  long keysOf(int layer) {
    return capacity << Math.min(GROWTH_SHIFT * layer, Long.numberOfLeadingZeros(capacity) - 1);
  }

  /** One key in 2^this ticks when it enters a layer, so that adds rarely share a counter. */
  int sampleShift(int layer) {
    return Math.max(0, Long.SIZE - 1 - Long.numberOfLeadingZeros(keysOf(layer)) - MIN_TICKS_SHIFT);
  }

  static long padded(long bytes) {
    return BitUtil.align(bytes, BitUtil.CACHE_LINE_LENGTH);
  }

  GrowingBloomLayout packing(int layers, long bytes) {
    return new GrowingBloomLayout(capacity, fpp, maxBytes, first, layers, bytes);
  }

  @Override
  public SketchType<GrowingBloomFilter> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.asked("capacity", capacity),
        Parameter.asked("fpp", fpp),
        Parameter.asked("max-bytes", maxBytes),
        Parameter.derived("first-shape", first.pack()),
        Parameter.derived("packed-layers", packedLayers),
        Parameter.derived("packed-bytes", packedBytes));
  }

  @Override
  public long bodyBytes() {
    return PACKED_OFFSET + packedBytes - Header.BYTES;
  }

  @Override
  public String accuracy() {
    return "a false-positive rate of at most " + fpp + " as it grows, up to " + maxBytes + " bytes";
  }

  @Override
  public boolean grows() {
    return true;
  }

  @Override
  public void initialize(Memory memory) {
    if (packedLayers > 1) {
      throw new IllegalArgumentException(
          "this spec describes a grown filter; create from GrowingBloomFilter.spec");
    }
    memory.putPlain(SHAPES_OFFSET, first.pack());
  }

  @Override
  public GrowingBloomFilter attach(Attachment attachment) {
    return new GrowingBloomFilter(attachment, this);
  }
}
