package io.shmsketch.membership;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.fuse.FuseShape;
import io.shmsketch.internal.kernel.fuse.FuseTable;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;

/** The size of a fuse filter, whose body is a {@link FuseTable}. */
record FuseLayout(double fpp, FuseShape shape) implements Layout<FuseFilter> {
  private static final double EXAMPLE_FPP = 0.01;

  static final TypeDescriptor<FuseFilter> TYPE =
      new TypeDescriptor<>(
          "fuse",
          FuseFilter.class,
          words ->
              new FuseLayout(
                  Double.longBitsToDouble(words[0]),
                  new FuseShape(
                      Math.toIntExact(words[1]),
                      Math.toIntExact(words[2]),
                      Math.toIntExact(words[3]),
                      Math.toIntExact(words[4]),
                      Math.toIntExact(words[5]))),
          List.of(),
          options -> {
            throw new IllegalArgumentException(
                "a fuse filter is not created empty: it is built from all its keys, by `shmsketch build`");
          },
          keys -> Spec.of(new FuseLayout(EXAMPLE_FPP, FuseShape.sized(0, keys, EXAMPLE_FPP, 0))));

  FuseLayout {
    checkFpp(fpp);
  }

  static double checkFpp(double fpp) {
    if (Checks.fraction("fpp", fpp) < FuseShape.MIN_RATE) {
      throw new IllegalArgumentException(
          "fpp must be at least " + FuseShape.MIN_RATE + ", not " + fpp);
    }
    return fpp;
  }

  @Override
  public TypeDescriptor<FuseFilter> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.asked("fpp", fpp),
        Parameter.derived("shard-bits", shape.shardBits()),
        Parameter.derived("segment-bits", shape.segmentBits()),
        Parameter.derived("segments", shape.segments()),
        Parameter.derived("fingerprint-bits", shape.bits()),
        Parameter.derived("wide-segments", shape.wideSegments()));
  }

  @Override
  public long bodyBytes() {
    return FuseTable.bytes(shape);
  }

  @Override
  public String accuracy() {
    return "a false-positive rate of at most " + fpp;
  }

  @Override
  public FuseFilter attach(Attachment attachment) {
    return new FuseFilter(attachment, shape);
  }
}
