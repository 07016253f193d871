package io.shmsketch.frequency;

import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.kernel.countmin.Counters;
import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;

/** The Count-Min sketch of Cormode and Muthukrishnan. Adds are wait-free. */
public final class CountMinSketch extends HashedCounter implements Mergeable {
  private final Counters counters;

  CountMinSketch(Attachment attachment, Grid grid) {
    super(attachment);
    this.counters = new Counters(memory, body, grid);
  }

  /**
   * Returns the spec of a sketch whose estimates are over by at most {@code epsilon} times the
   * total, except with probability {@code delta}.
   */
  public static SketchSpec<CountMinSketch> spec(double epsilon, double delta) {
    return Spec.of(new CountMinLayout(Grid.forAccuracy(epsilon, delta)));
  }

  /** Returns the spec of a sketch with {@code depth} rows of {@code width} counters. */
  public static SketchSpec<CountMinSketch> specOfSize(long width, int depth) {
    return Spec.of(new CountMinLayout(new Grid(width, depth)));
  }

  /** {@inheritDoc} Reads one row. */
  @Override
  public long total() {
    return counters.total();
  }

  @Override
  public long errorBound() {
    return Counts.share(counters.grid().epsilon(), total());
  }

  @Override
  public Statistics statistics() {
    return statistics(counters.fill());
  }

  @Override
  public void merge(Sketch other) {
    counters.merge(beforeMerge(other, CountMinSketch.class).counters);
  }

  @Override
  void addHash(long hash, long weight) {
    counters.add(hash, weight);
  }

  @Override
  long estimateHash(long hash) {
    memory.refresh();
    return counters.estimate(hash);
  }

  @Override
  long estimateInOrder(long hash) {
    return counters.estimateInOrder(hash);
  }

  @Override
  void prefetch(KeyGroups group) {
    counters.prefetch(group);
  }

  @Override
  void addPrefetched(long hash, long weight) {
    counters.addPrefetched(hash, weight);
  }

  @Override
  void estimateGroup(KeyGroups group, long[] estimates) {
    counters.estimateGroup(group, estimates);
  }
}
