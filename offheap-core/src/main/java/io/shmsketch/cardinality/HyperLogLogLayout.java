package io.shmsketch.cardinality;

import io.shmsketch.SketchOption;
import io.shmsketch.internal.kernel.hll.Registers;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;

/**
 * The size of a HyperLogLog, whose body is its registers in order, a byte each.
 *
 * @param hashFunction the usual one, or that of Redis or of DataSketches, so that sketches can be
 *     exchanged with it
 */
record HyperLogLogLayout(int precision, HashFunction hashFunction) implements Layout<HyperLogLog> {
  private static final SketchOption REDIS =
      new SketchOption("redis", SketchOption.Kind.FLAG, "", "Hashes and counts as Redis does.");
  private static final SketchOption DATASKETCHES =
      new SketchOption(
          "datasketches",
          SketchOption.Kind.FLAG,
          "",
          "Hashes as Apache DataSketches does. The default precision is then 12.");

  static final TypeDescriptor<HyperLogLog> TYPE =
      new TypeDescriptor<>(
          "hll",
          HyperLogLog.class,
          words -> of(words[0], words[1] != 0, words[2] != 0),
          List.of(CommonOptions.PRECISION, REDIS, DATASKETCHES),
          options -> {
            boolean dataSketches = options.has(DATASKETCHES);
            int usual =
                dataSketches ? DataSketchesHll.DEFAULT_PRECISION : Registers.DEFAULT_PRECISION;
            long precision = options.integer(CommonOptions.PRECISION, usual);
            return Spec.of(of(precision, options.has(REDIS), dataSketches));
          },
          keys -> HyperLogLog.spec(CommonOptions.examplePrecision(keys)));

  HyperLogLogLayout {
    Registers.checkPrecision(precision);
    if (hashFunction == HashFunction.REDIS_MURMUR && precision != RedisValue.PRECISION) {
      throw new IllegalArgumentException(
          "a Redis-compatible sketch has precision 14, not " + precision);
    }
  }

  private static HyperLogLogLayout of(long precision, boolean redis, boolean dataSketches) {
    if (redis && dataSketches) {
      throw new IllegalArgumentException("a sketch can hash as Redis or as DataSketches, not both");
    }
    HashFunction otherwise = redis ? HashFunction.REDIS_MURMUR : HashFunction.XXH3_64;
    return new HyperLogLogLayout(
        Registers.checkPrecision(precision),
        dataSketches ? HashFunction.DATASKETCHES_HLL : otherwise);
  }

  /** The higher version makes an older release ask for a newer one, and not report damage. */
  @Override
  public int version() {
    return hashFunction == HashFunction.DATASKETCHES_HLL ? 2 : 1;
  }

  @Override
  public TypeDescriptor<HyperLogLog> type() {
    return TYPE;
  }

  @Override
  public boolean absorbs(Layout<?> source) {
    return (source instanceof HyperLogLogLayout plain && plain.precision >= precision)
        || (source instanceof WindowedHyperLogLogLayout windowed
            && windowed.precision() >= precision);
  }

  @Override
  public List<Parameter> parameters() {
    Parameter size = Parameter.asked("precision", precision);
    Parameter redis = Parameter.asked("redis", hashFunction == HashFunction.REDIS_MURMUR ? 1 : 0);
    return hashFunction == HashFunction.DATASKETCHES_HLL
        ? List.of(size, redis, Parameter.asked("datasketches", 1))
        : List.of(size, redis);
  }

  @Override
  public long bodyBytes() {
    return 1L << precision;
  }

  @Override
  public String accuracy() {
    return Registers.accuracy(precision);
  }

  @Override
  public HyperLogLog attach(Attachment attachment) {
    return new HyperLogLog(attachment, precision);
  }
}
