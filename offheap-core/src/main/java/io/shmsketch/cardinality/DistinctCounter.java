package io.shmsketch.cardinality;

import io.shmsketch.Key;
import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.KeyType;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.Statistics;
import io.shmsketch.handle.AbstractSketch;
import io.shmsketch.internal.kernel.hll.JointEstimate;
import io.shmsketch.internal.kernel.hll.RankHistogram;
import io.shmsketch.internal.kernel.hll.RegisterSink;
import io.shmsketch.internal.kernel.hll.RegisterUnion;
import io.shmsketch.internal.kernel.hll.Registers;
import io.shmsketch.internal.key.Batches;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.function.IntFunction;
import org.agrona.DirectBuffer;

/** Estimates the number of distinct keys. Adds are idempotent, and most write nothing. */
public abstract class DistinctCounter extends AbstractSketch implements KeySink {

  final int precision;

  DistinctCounter(Attachment attachment, int precision) {
    super(attachment);
    this.precision = precision;
  }

  /**
   * Estimates the number of distinct keys in any of the sketches, changing none. They may be plain
   * or windowed, and the error is that of the lowest precision among them.
   *
   * @throws SpecMismatchException if their seeds, hashes or key types differ
   */
  public static long estimateUnion(Collection<? extends DistinctCounter> sketches) {
    if (sketches.isEmpty()) {
      return 0;
    }
    try (RegisterUnion union = RegisterUnion.borrow(precisionOfUnion(sketches))) {
      sketches.forEach(sketch -> sketch.addTo(union));
      DistinctCounter any = sketches.iterator().next();
      return any.estimate(union);
    }
  }

  private static int precisionOfUnion(Collection<? extends DistinctCounter> sketches) {
    return ((HyperLogLogLayout) specOfUnion(sketches).layout()).precision();
  }

  /**
   * Returns the spec of the finest sketch that all of these merge into, and checks that they do.
   */
  static Spec<HyperLogLog> specOfUnion(Collection<? extends DistinctCounter> sketches) {
    if (sketches.isEmpty()) {
      throw new IllegalArgumentException("a union needs at least one sketch");
    }
    DistinctCounter first = sketches.iterator().next();
    int precision = first.precision;
    KeyType keyType = KeyType.UNDECLARED;
    for (DistinctCounter sketch : sketches) {
      precision = Math.min(precision, sketch.precision);
      keyType = keyType == KeyType.UNDECLARED ? sketch.spec.keyType() : keyType;
    }
    // Redis has one precision, so a lower one belongs to a sketch that the check below refuses.
    int common = first.isRedisCompatible() ? first.precision : precision;
    Spec<HyperLogLog> union =
        new Spec<>(
            new HyperLogLogLayout(common, first.spec.layout().hashFunction()),
            first.spec.seed(),
            keyType);
    sketches.forEach(sketch -> union.requireMerges(sketch.spec));
    return union;
  }

  /**
   * Counts a key, and returns whether that changed the sketch. False does not show that the key is
   * a repeat: most new keys change nothing either.
   */
  public final boolean add(long key) {
    return addOne(hasher.hash(key));
  }

  /** As {@link #add(long)}, for text. */
  public final boolean add(CharSequence key) {
    return addOne(hasher.hash(key));
  }

  /** As {@link #add(long)}, for an array. */
  public final boolean add(byte[] key) {
    return add(key, 0, key.length);
  }

  /** As {@link #add(long)}, for a reusable key. */
  public final boolean add(Key key) {
    return addOne(hasher.hash(key));
  }

  /** As {@link #add(long)}, for a range of an array. */
  public final boolean add(byte[] key, int offset, int length) {
    return add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a buffer's remaining bytes. */
  public final boolean add(ByteBuffer key) {
    return add(key, key.position(), key.remaining());
  }

  /** As {@link #add(long)}, for an absolute range of a buffer. */
  public final boolean add(ByteBuffer key, int offset, int length) {
    return add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a whole Agrona buffer. */
  public final boolean add(DirectBuffer key) {
    return add(key, 0, key.capacity());
  }

  /** As {@link #add(long)}, for a range of an Agrona buffer. */
  public final boolean add(DirectBuffer key, int offset, int length) {
    return add(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #add(long)}, for a range of any other buffer. */
  public final <S> boolean add(S key, long offset, long length, KeyAccess<S> access) {
    return addOne(hasher.hash(key, offset, length, access));
  }

  @Override
  public final void addAll(long[] keys, int offset, int length) {
    addBatch(hasher.groups(keys, offset, length));
  }

  @Override
  public final void addAll(KeyBatch keys) {
    addBatch(hasher.groups(keys));
  }

  /** Estimates the number of distinct keys. Reads every register. */
  public final long estimate() {
    try (RankHistogram histogram = RankHistogram.borrow(precision)) {
      readInto(histogram);
      return estimate(histogram);
    }
  }

  /** Returns the standard deviation of an estimate, as a share of the true count. */
  public final double standardError() {
    return Registers.standardError(precision);
  }

  /**
   * Returns a count that the truth is above, with the confidence of so many standard deviations.
   */
  public final long lowerBound(double deviations) {
    return (long) ((double) estimate() / (1 + margin(deviations)));
  }

  /**
   * Returns a count that the truth is below, with the confidence of so many standard deviations.
   */
  public final long upperBound(double deviations) {
    double least = 1 - margin(deviations);
    return least > 0 ? (long) Math.ceil((double) estimate() / least) : Long.MAX_VALUE;
  }

  /** As {@link #overlap(DistinctCounter, double)}, with bounds at three standard deviations. */
  public final Overlap overlap(DistinctCounter other) {
    return overlap(other, 3);
  }

  /**
   * Estimates the intersection and the differences of this sketch's keys and another's, changing
   * neither. The other may be any that {@link #estimateUnion} takes together with this one.
   *
   * @param deviations the confidence of the bounds, in standard deviations
   */
  public final Overlap overlap(DistinctCounter other, double deviations) {
    requireDeviations(deviations);
    int common = precisionOfUnion(List.of(this, other));
    try (RegisterUnion first = RegisterUnion.borrow(common);
        RegisterUnion second = RegisterUnion.borrow(common);
        RegisterUnion either = RegisterUnion.borrow(common)) {
      addTo(first);
      other.addTo(second);
      first.readInto(either.from(common, false));
      second.readInto(either.from(common, false));
      JointEstimate joint =
          new JointEstimate(first, second, estimate(first), estimate(second), estimate(either));
      IntFunction<Overlap.Estimate> of =
          part ->
              new Overlap.Estimate(
                  joint.count(part), joint.bound(part, -deviations), joint.bound(part, deviations));
      return new Overlap(
          of.apply(JointEstimate.BOTH),
          of.apply(JointEstimate.ONLY_FIRST),
          of.apply(JointEstimate.ONLY_SECOND));
    }
  }

  @Override
  public final Statistics statistics() {
    try (RankHistogram histogram = RankHistogram.borrow(precision)) {
      readInto(histogram);
      return new Statistics(estimate(histogram), histogram.fill(), standardError(), health());
    }
  }

  private double margin(double deviations) {
    requireDeviations(deviations);
    return deviations * standardError();
  }

  static void requireDeviations(double deviations) {
    if (!(deviations >= 0)) {
      throw new IllegalArgumentException("deviations must not be negative: " + deviations);
    }
  }

  final void addTo(RegisterUnion union) {
    readInto(union.from(precision, isDataSketchesCompatible()));
  }

  private long estimate(RegisterUnion union) {
    try (RankHistogram histogram = RankHistogram.borrow(union.precision())) {
      union.readInto(histogram);
      return estimate(histogram);
    }
  }

  private long estimate(RankHistogram histogram) {
    return Math.round(isRedisCompatible() ? histogram.asymptoticEstimate() : histogram.estimate());
  }

  final boolean isRedisCompatible() {
    return spec.layout().hashFunction() == HashFunction.REDIS_MURMUR;
  }

  final boolean isDataSketchesCompatible() {
    return spec.layout().hashFunction() == HashFunction.DATASKETCHES_HLL;
  }

  private boolean addOne(long hash) {
    beforeUpdate();
    return addHash(hash);
  }

  private void addBatch(KeyGroups groups) {
    try (groups) {
      try {
        while (groups.next()) {
          beforeUpdate();
          addGroup(groups.hashes(), groups.size());
        }
      } catch (RuntimeException e) {
        throw Batches.stopped(e, groups.done());
      }
    }
  }

  abstract boolean addHash(long hash);

  abstract void addGroup(long[] hashes, int size);

  abstract void readInto(RegisterSink sink);
}
