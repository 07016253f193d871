package io.shmsketch.membership;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.kernel.bloom.BlockSizing;
import io.shmsketch.internal.kernel.cuckoo.CuckooTable;
import io.shmsketch.internal.memory.Lanes;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;

/** The size of a cuckoo filter, whose body is one {@link CuckooTable}. */
record CuckooLayout(long capacity, long segments, int bucketsPerSegment)
    implements Layout<CuckooFilter> {
  /** Adds start to fail near 97%. */
  private static final double LOAD = 0.95;

  /** At this size a segment's load varies by only 0.2%. */
  private static final int MIN_SEGMENT_BUCKETS = 1 << 16;

  private static final long MAX_CAPACITY = 1L << 38;

  static final TypeDescriptor<CuckooFilter> TYPE =
      new TypeDescriptor<>(
          "cuckoo",
          CuckooFilter.class,
          words -> new CuckooLayout(words[0], words[1], Math.toIntExact(words[2])),
          List.of(CommonOptions.CAPACITY),
          options -> CuckooFilter.spec(options.integer(CommonOptions.CAPACITY)),
          CuckooFilter::spec);

  CuckooLayout {
    Checks.inRange("capacity", capacity, 1, MAX_CAPACITY);
    Checks.inRange("segments", segments, 1, 1 << 22);
    if (Checks.inRange("buckets", bucketsPerSegment, 2, 4 * MIN_SEGMENT_BUCKETS) % 2 != 0) {
      throw new IllegalArgumentException("a segment has an even number of buckets");
    }
  }

  static CuckooLayout sized(long capacity) {
    double keys = (double) Checks.inRange("capacity", capacity, 1, MAX_CAPACITY);
    double buckets =
        (keys / LOAD + 4 * Math.sqrt(keys) + 64) / Lanes.COUNT; // small tables vary more
    long segments = Math.max(1, (long) (buckets / MIN_SEGMENT_BUCKETS));
    return new CuckooLayout(
        capacity, segments, 2 * (int) Math.ceil(buckets / (double) segments / 2));
  }

  long buckets() {
    return segments * bucketsPerSegment;
  }

  @Override
  public TypeDescriptor<CuckooFilter> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.asked("capacity", capacity),
        Parameter.derived("segments", segments),
        Parameter.derived("buckets-per-segment", bucketsPerSegment));
  }

  @Override
  public long bodyBytes() {
    return CuckooTable.bytes(buckets());
  }

  @Override
  public String accuracy() {
    return BlockSizing.accuracy(capacity, 0.00012);
  }

  @Override
  public CrashEffect crashEffect() {
    return CrashEffect.TORN;
  }

  @Override
  public CuckooFilter attach(Attachment attachment) {
    return new CuckooFilter(attachment, this);
  }
}
