package io.shmsketch.examples;

import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.testkit.KeyStream;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/**
 * Counts the unique visitors of each page with a HyperLogLog. Adding those counts would count a
 * visitor of two pages twice, so the figure for the whole site comes from the union of the
 * sketches.
 */
public final class UniqueVisitors {
  private UniqueVisitors() {}

  public static void main(String[] args) throws IOException {
    try (Playground playground = new Playground()) {
      HyperLogLog home = playground.store.openOrCreate("home", HyperLogLog.spec(14).textKeys());
      HyperLogLog shop = playground.store.openOrCreate("shop", HyperLogLog.spec(14).textKeys());
      Set<String> exact = new HashSet<>();
      for (long visitor : KeyStream.ZIPF.keys(1_000_000, 5_000_000, 1)) {
        String cookie = "visitor-" + visitor;
        exact.add(cookie);
        home.add(cookie);
        if (visitor % 3 == 0) {
          shop.add(cookie);
        }
      }
      System.out.printf(
          "home: %d visitors (%d to %d)%n",
          home.estimate(), home.lowerBound(3), home.upperBound(3));
      System.out.printf("shop: %d visitors%n", shop.estimate());
      System.out.printf(
          "site: %d visitors, exactly %d%n", HyperLogLog.estimateUnion(home, shop), exact.size());
    }
  }
}
