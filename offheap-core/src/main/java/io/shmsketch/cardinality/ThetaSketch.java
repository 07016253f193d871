package io.shmsketch.cardinality;

import io.shmsketch.Key;
import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.KeyType;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.Statistics;
import io.shmsketch.handle.AbstractSketch;
import io.shmsketch.internal.kernel.theta.Sample;
import io.shmsketch.internal.kernel.theta.SampleStatistics;
import io.shmsketch.internal.kernel.theta.SampleTable;
import io.shmsketch.internal.key.Batches;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import java.util.function.BinaryOperator;

/**
 * Counts distinct keys, and the keys in any union, intersection or difference of sets. It keeps the
 * hashes of all its keys while they are few, and then those of a random sample.
 *
 * <p>Each set operation returns a new sketch, so they combine to any depth: {@code
 * monday.union(tuesday).difference(staff).estimate()}. The operands may be in use meanwhile. They
 * may differ in size, but a {@link SpecMismatchException} refuses different seeds or key types.
 *
 * <p>Keys are hashed as Apache DataSketches hashes them, so sketches can be exchanged with it. As
 * there, the empty key is not counted.
 */
public final class ThetaSketch extends AbstractSketch implements KeySink, Mergeable {
  private static final double DEFAULT_DEVIATIONS = 3;

  private final int entries;
  private final SampleTable table;

  ThetaSketch(Attachment attachment, int entries) {
    super(attachment);
    this.entries = entries;
    this.table = new SampleTable(memory, body, SampleTable.slotsFor(entries));
  }

  /**
   * Returns the spec of a sketch that is exact up to {@code entries} keys, and then has a standard
   * error of at most 1 / sqrt(entries). It takes 16 bytes an entry, for 16 to 2^26 of them.
   */
  public static SketchSpec<ThetaSketch> spec(int entries) {
    return Spec.of(new ThetaLayout(entries));
  }

  /** Counts a key. */
  public void add(long key) {
    addOne(hasher.hash(key));
  }

  /** As {@link #add(long)}, for text. */
  public void add(CharSequence key) {
    addOne(hasher.hash(key));
  }

  /** As {@link #add(long)}, for an array. */
  public void add(byte[] key) {
    addOne(hasher.hash(key, 0, key.length, BufferAccess.INSTANCE));
  }

  /** As {@link #add(long)}, for a range of any buffer, or a composite key. */
  public void add(Key key) {
    addOne(hasher.hash(key));
  }

  @Override
  public void addAll(long[] keys, int offset, int length) {
    addBatch(hasher.groups(keys, offset, length));
  }

  @Override
  public void addAll(KeyBatch keys) {
    addBatch(hasher.groups(keys));
  }

  /** Estimates the number of distinct keys. Reads the whole sketch. */
  public long estimate() {
    return table.measure((sampled, theta, unused) -> SampleStatistics.estimate(sampled, theta), 0);
  }

  /**
   * Returns a count that the truth is at or above, with the confidence of so many standard
   * deviations.
   */
  public long lowerBound(double deviations) {
    DistinctCounter.requireDeviations(deviations);
    return table.measure(SampleStatistics::lowerBound, deviations);
  }

  /**
   * Returns a count that the truth is at or below, with the confidence of so many standard
   * deviations.
   */
  public long upperBound(double deviations) {
    DistinctCounter.requireDeviations(deviations);
    return table.measure(SampleStatistics::upperBound, deviations);
  }

  /** Returns whether the sketch still has the hash of every key, so that its count is exact. */
  public boolean isExact() {
    return table.theta() == Sample.ALL;
  }

  /**
   * Returns a new sketch, in direct memory, of the keys that are in this sketch or the other. It
   * has as many entries as the larger of the two.
   */
  public ThetaSketch union(ThetaSketch other) {
    return combine(other, Sample::union);
  }

  /** As {@link #union}, for the keys that are in both. */
  public ThetaSketch intersection(ThetaSketch other) {
    return combine(other, Sample::intersection);
  }

  /** As {@link #union}, for the keys that are in this sketch and not in the other. */
  public ThetaSketch difference(ThetaSketch other) {
    return combine(other, Sample::difference);
  }

  /** As {@link #overlap(ThetaSketch, double)}, with bounds at three standard deviations. */
  public Overlap overlap(ThetaSketch other) {
    return overlap(other, DEFAULT_DEVIATIONS);
  }

  /**
   * Estimates the intersection and both differences, from one reading of each sketch.
   *
   * @param deviations the confidence of the bounds, in standard deviations
   */
  public Overlap overlap(ThetaSketch other, double deviations) {
    DistinctCounter.requireDeviations(deviations);
    Sample first = table.read();
    Sample second = sampleOf(other, first);
    return new Overlap(
        estimateOf(first.intersection(second), deviations),
        estimateOf(first.difference(second), deviations),
        estimateOf(second.difference(first), deviations));
  }

  /** As {@link #similarity(ThetaSketch, double)}, with bounds at three standard deviations. */
  public Similarity similarity(ThetaSketch other) {
    return similarity(other, DEFAULT_DEVIATIONS);
  }

  /**
   * Estimates the share of the keys in either sketch that are in both.
   *
   * @param deviations the confidence of the bounds, in standard deviations
   */
  public Similarity similarity(ThetaSketch other, double deviations) {
    DistinctCounter.requireDeviations(deviations);
    Sample first = table.read();
    Sample second = sampleOf(other, first);
    Sample either = first.union(second);
    if (either.size() == 0) {
      return new Similarity(1, either.isOfEmptySet() ? 1 : 0, 1);
    }
    int both = first.intersection(second).size();
    return new Similarity(
        (double) both / either.size(),
        SampleStatistics.boundOfShare(both, either.size(), either.theta(), -deviations),
        SampleStatistics.boundOfShare(both, either.size(), either.theta(), deviations));
  }

  /**
   * {@inheritDoc}
   *
   * <p>The other sketch may have any number of entries. If it has fewer and is not exact, this one
   * takes on its coarser sampling, and so its larger error.
   */
  @Override
  public void merge(Sketch other) {
    table.addAll(beforeMerge(other, ThetaSketch.class).table.read());
  }

  /**
   * As {@link #merge}, for the bytes of a DataSketches Theta sketch in any of its forms: compact,
   * compressed, updatable, or a union.
   *
   * @throws SketchFormatException if the bytes are anything else; nothing changes
   * @throws SpecMismatchException if they were made with another seed; nothing changes
   */
  public void mergeDataSketchesBytes(byte[] bytes) throws SketchFormatException {
    Sample sample = DataSketchesTheta.decode(bytes, spec.seed());
    beforeUpdate();
    table.addAll(sample);
  }

  /** Returns the sketch in the ordered, compact form of DataSketches. */
  public byte[] toDataSketchesBytes() {
    return DataSketchesTheta.encode(table.read(), spec.seed());
  }

  @Override
  public Statistics statistics() {
    long[] theta = new long[1];
    int sampled =
        (int)
            table.measure(
                (size, atTheta, unused) -> {
                  theta[0] = atTheta;
                  return size;
                },
                0);
    return new Statistics(
        SampleStatistics.estimate(sampled, theta[0]),
        (double) sampled / table.slots(),
        SampleStatistics.standardError(sampled, theta[0]),
        health());
  }

  @Override
  protected void copyBodyTo(Memory target, long targetBody) {
    table.copyTo(target, targetBody);
  }

  @Override
  protected void verifyBody() {
    table.verify();
  }

  private void addOne(long hash) {
    beforeUpdate();
    if (SampleTable.mightSample(memory, body, hash)) {
      table.add(hash);
    }
  }

  private void addBatch(KeyGroups groups) {
    try (groups) {
      try {
        while (groups.next()) {
          beforeUpdate();
          table.addEach(groups.hashes(), groups.size());
        }
      } catch (RuntimeException e) {
        throw Batches.stopped(e, groups.done());
      }
    }
  }

  private ThetaSketch combine(ThetaSketch other, BinaryOperator<Sample> operation) {
    Sample first = table.read();
    Sample sample = operation.apply(first, sampleOf(other, first));
    KeyType keyType = spec.keyType() == KeyType.UNDECLARED ? other.spec.keyType() : spec.keyType();
    ThetaLayout layout = new ThetaLayout(Math.max(entries, other.entries));
    ThetaSketch result = new Spec<>(layout, spec.seed(), keyType).allocateDirect();
    result.table.addAll(sample);
    return result;
  }

  /** Reads the second operand. A sketch that is in use must not seem to differ from itself. */
  private Sample sampleOf(ThetaSketch other, Sample own) {
    spec.requireMerges(other.spec);
    return equals(other) ? own : other.table.read();
  }

  private static Overlap.Estimate estimateOf(Sample sample, double deviations) {
    return new Overlap.Estimate(
        SampleStatistics.estimate(sample.size(), sample.theta()),
        SampleStatistics.lowerBound(sample.size(), sample.theta(), deviations),
        SampleStatistics.upperBound(sample.size(), sample.theta(), deviations));
  }
}
