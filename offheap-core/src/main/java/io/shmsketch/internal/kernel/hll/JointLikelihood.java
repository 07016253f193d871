package io.shmsketch.internal.kernel.hll;

/**
 * How well three counts explain the registers of two sketches: the keys only in the first, those
 * only in the second, and those in both. This is the model of Otmar Ertl (arXiv:1706.07290).
 *
 * <p>Each of the three <em>parts</em> gives a register a rank of its own, and a sketch shows the
 * higher of its own part's and the shared part's. If a part's n keys arrive at random, its rank is
 * at most k with probability exp(-n s), where s is the share of all hashes that would put a higher
 * rank there. So where the sketches differ, the higher rank came from that sketch's own part, and
 * the lower from either part of the other. Equal ranks came from the shared part, or by chance from
 * both of the others. Inclusion and exclusion ignores all this, and so has a larger error.
 */
final class JointLikelihood {
  static final int ONLY_FIRST = 0;
  static final int ONLY_SECOND = 1;
  static final int BOTH = 2;
  static final int PARTS = 3;

  /**
   * The logarithm of the likelihood at some counts.
   *
   * @param slope its first derivatives
   * @param curvature its second derivatives, negated
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Point(double[] counts, double value, double[] slope, double[][] curvature) {}

  private static final int EQUAL = 0;

  private final int precision;

  /**
   * How many ranks were seen, by rank and by the parts that can have caused them, a bit each. Row
   * {@link #EQUAL} has the ranks that both sketches show.
   */
  private final int[][] seen;

  /** For each part, the share of all hashes that would have raised a register of its sketches. */
  private final double[] unseen = new double[PARTS];

  JointLikelihood(RegisterUnion first, RegisterUnion second) {
    this.precision = first.precision();
    this.seen = new int[1 << PARTS][Registers.maxRank(precision) + 1];
    for (int index = 0; index < 1 << precision; index++) {
      int a = first.rank(index);
      int b = second.rank(index);
      if (a == b) {
        seen[EQUAL][a]++;
      } else {
        seen[(1 << ONLY_FIRST) | (a < b ? 1 << BOTH : 0)][a]++;
        seen[(1 << ONLY_SECOND) | (b < a ? 1 << BOTH : 0)][b]++;
      }
    }
    for (int causes = 0; causes < seen.length; causes++) {
      for (int part = 0; part < PARTS; part++) {
        for (int rank = 0; rank < Registers.maxRank(precision); rank++) {
          unseen[part] +=
              causes == EQUAL || has(causes, part) ? seen[causes][rank] * share(rank) : 0;
        }
      }
    }
  }

  private static boolean has(int causes, int part) {
    return (causes & (1 << part)) != 0;
  }

  /** Returns the share of all hashes that give one register a rank, or equally a higher one. */
  private double share(int rank) {
    return Math.scalb(1.0, -precision - Math.min(rank, Registers.maxRank(precision) - 1));
  }

  /** Returns a typical curvature for a part at a count, by which a search can scale its steps. */
  double scale(int part, double count) {
    return (unseen[part] + share(Long.SIZE)) / Math.max(1, count);
  }

  /** Evaluates counts that are all above zero. */
  Point at(double[] counts) {
    double value = 0;
    double[] slope = new double[PARTS];
    double[][] curvature = new double[PARTS][PARTS];
    for (int part = 0; part < PARTS; part++) {
      value -= unseen[part] * counts[part];
      slope[part] = -unseen[part];
    }
    for (int causes = 0; causes < seen.length; causes++) {
      for (int rank = 1; rank < seen[causes].length; rank++) {
        int times = seen[causes][rank];
        if (times == 0) {
          continue;
        }
        Point chance =
            causes == EQUAL ? ofEqual(counts, share(rank)) : ofAny(causes, counts, share(rank));
        value += times * Math.log(chance.value);
        for (int i = 0; i < PARTS; i++) {
          double relative = chance.slope[i] / chance.value;
          slope[i] += times * relative;
          for (int j = 0; j < PARTS; j++) {
            curvature[i][j] +=
                times * (relative * chance.slope[j] + chance.curvature[i][j]) / chance.value;
          }
        }
      }
    }
    return new Point(counts, value, slope, curvature);
  }

  /** Returns the chance, not its logarithm, that any of some parts has a hash within a share. */
  private static Point ofAny(int causes, double[] counts, double share) {
    double keys = 0;
    for (int part = 0; part < PARTS; part++) {
      keys += has(causes, part) ? counts[part] : 0;
    }
    double[] slope = new double[PARTS];
    double[][] curvature = new double[PARTS][PARTS];
    double rate = share * Math.exp(-keys * share);
    for (int i = 0; i < PARTS; i++) {
      slope[i] = has(causes, i) ? rate : 0;
      for (int j = 0; j < PARTS; j++) {
        curvature[i][j] = has(causes, j) ? share * slope[i] : 0;
      }
    }
    return new Point(counts, -Math.expm1(-keys * share), slope, curvature);
  }

  /** As {@link #ofAny}, for a hash of the shared part, or else one of each of the other two. */
  private static Point ofEqual(double[] counts, double share) {
    double a = -Math.expm1(-counts[ONLY_FIRST] * share);
    double b = -Math.expm1(-counts[ONLY_SECOND] * share);
    double shared = -Math.expm1(-counts[BOTH] * share);
    double rate = share * (1 - shared);
    double byA = rate * (1 - a) * b;
    double byB = rate * a * (1 - b);
    double byShared = rate * (1 - a * b);
    double cross = -share * rate * (1 - a) * (1 - b);
    return new Point(
        counts,
        shared + (1 - shared) * a * b,
        new double[] {byA, byB, byShared},
        new double[][] {
          {share * byA, cross, share * byA},
          {cross, share * byB, share * byB},
          {share * byA, share * byB, share * byShared}
        });
  }
}
