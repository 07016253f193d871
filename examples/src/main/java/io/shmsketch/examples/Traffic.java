package io.shmsketch.examples;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** The made-up requests of {@link Dashboard}, and exact answers about a list of them. */
record Traffic(List<Request> requests) {
  private static final int PAGES = 20;
  private static final int PRODUCTS = 10_000;
  private static final int VISITORS = 200_000;

  record Request(String page, long visitor, String product, long nanos) {}

  /** Returns a worker's endless requests, which are the same every time. */
  static Stream<Request> of(int worker) {
    SplittableRandom random = new SplittableRandom(worker);
    return Stream.generate(
        () ->
            new Request(
                "/page/" + skewed(random, PAGES),
                random.nextLong(VISITORS),
                "product-" + skewed(random, PRODUCTS),
                (long) (1e6 * (worker + 1) * Math.exp(random.nextGaussian()))));
  }

  /** Draws a number from 1 to {@code count}, with a chance about inversely proportional to it. */
  private static int skewed(SplittableRandom random, int count) {
    return (int) Math.pow(count + 1, random.nextDouble());
  }

  long nanosAt(double quantile) {
    long[] sorted = requests.stream().mapToLong(Request::nanos).sorted().toArray();
    return sorted[(int) Math.ceil(quantile * sorted.length) - 1];
  }

  long visitorsOf(String page) {
    return requests.stream()
        .filter(request -> request.page().equals(page))
        .map(Request::visitor)
        .distinct()
        .count();
  }

  long viewsOf(String product) {
    return requests.stream().filter(request -> request.product().equals(product)).count();
  }
}
