package io.shmsketch.quantile;

import io.shmsketch.RealText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Seeded streams of values with different shapes. */
enum Values {
  LOG_NORMAL,
  BIMODAL,
  HEAVY_TAILED,
  /** Both signs and zero, over the whole default range. */
  SIGNED,
  /** For each word of a text, how many words ago it last came. */
  WORD_GAPS;

  private static final int LENGTH = 100_000;

  double[] generate() {
    SplittableRandom random = new SplittableRandom(17);
    return this == WORD_GAPS
        ? wordGaps()
        : DoubleStream.generate(() -> next(random)).limit(LENGTH).toArray();
  }

  private double next(SplittableRandom random) {
    return switch (this) {
      case LOG_NORMAL -> Math.rint(Math.exp(12 + 1.5 * random.nextGaussian()));
      case BIMODAL -> (random.nextInt(100) < 93 ? 2e-4 : 0.3) * (1 + random.nextGaussian() / 10);
      case HEAVY_TAILED -> 9.99 / Math.pow(1 - random.nextDouble(), 2);
      default -> random.nextInt(-1, 2) * Math.pow(10, random.nextDouble(-9, 19));
    };
  }

  private static double[] wordGaps() {
    List<String> words = RealText.words();
    Map<String, Integer> last = new HashMap<>();
    return IntStream.range(0, words.size())
        .mapToDouble(
            at -> {
              Integer before = last.put(words.get(at), at);
              return before == null ? 0 : at - before;
            })
        .toArray();
  }
}
