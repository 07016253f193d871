package io.shmsketch.cli.report;

import io.shmsketch.quantile.Distribution;
import io.shmsketch.quantile.Distribution.Bucket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;

/**
 * Chooses the upper edges of a Prometheus histogram's buckets, for values of any size.
 *
 * <p>The edges are numbers with only a few binary digits, such as 1, 1.25, 1.5, 1.75, 2 and 2.5,
 * from just under the least value to just over the greatest. There are as many digits as the limit
 * on buckets allows. When the values spread further, a digit is dropped. That only removes edges,
 * so the series that remain go on unbroken, as Prometheus's {@code rate} needs.
 */
final class HistogramEdges {
  /** The fewest buckets that can cover any values. */
  static final int FEWEST = 32;

  /** Dropping these bits of a double leaves 64 edges for each doubling, as a 1% sketch has. */
  private static final int FINEST_SHIFT = 46;

  private final DoubleSummaryStatistics positive = new DoubleSummaryStatistics();

  /** The magnitudes of the negative values. */
  private final DoubleSummaryStatistics negative = new DoubleSummaryStatistics();

  private boolean hasZero;

  void cover(Distribution values) {
    for (Bucket bucket : values.buckets()) {
      if (bucket.value() == 0) {
        hasZero = true;
      } else {
        DoubleSummaryStatistics side = bucket.value() > 0 ? positive : negative;
        side.accept(Math.abs(bucket.low()));
        side.accept(Math.abs(bucket.high()));
      }
    }
  }

  /** Returns at most so many edges, in ascending order. */
  List<Double> atMost(int limit) {
    int shift = FINEST_SHIFT;
    while (count(negative, shift) + 1 + count(positive, shift) > limit) {
      shift++;
    }
    List<Double> edges = around(negative, shift);
    edges.replaceAll(magnitude -> -magnitude);
    Collections.reverse(edges);
    if (hasZero) {
      edges.add(0.0);
    }
    edges.addAll(around(positive, shift));
    return edges;
  }

  private static List<Double> around(DoubleSummaryStatistics magnitudes, int shift) {
    List<Double> edges = new ArrayList<>();
    for (long i = 0; i < count(magnitudes, shift); i++) {
      edges.add(Double.longBitsToDouble((first(magnitudes, shift) + i) << shift));
    }
    return edges;
  }

  /** The bits of positive doubles are in the order of their values, so edges can be numbered. */
  private static long first(DoubleSummaryStatistics magnitudes, int shift) {
    return (Double.doubleToRawLongBits(magnitudes.getMin()) - 1) >>> shift;
  }

  private static long count(DoubleSummaryStatistics magnitudes, int shift) {
    long last = (Double.doubleToRawLongBits(magnitudes.getMax()) >>> shift) + 1;
    return magnitudes.getCount() == 0 ? 0 : last - first(magnitudes, shift) + 1;
  }
}
