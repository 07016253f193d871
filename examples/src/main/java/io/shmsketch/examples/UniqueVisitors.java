package io.shmsketch.examples;

import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.testkit.KeyStream;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/**
 * Counts a site's unique visitors for each page, and for the whole site without counting anyone
 * twice.
 */
public final class UniqueVisitors {
  private UniqueVisitors() {}

  public static void main(String[] args) throws IOException {
    try (Session session = new Session()) {
      HyperLogLog home = session.store.openOrCreate("home", HyperLogLog.spec(14).textKeys());
      HyperLogLog shop = session.store.openOrCreate("shop", HyperLogLog.spec(14).textKeys());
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
