package io.shmsketch.examples;

import io.shmsketch.membership.CountingBloomFilter;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/**
 * Spares a slow database of malicious URLs most of its lookups. A filter in front of it says which
 * URLs are surely not listed. It is a counting filter, so that a URL can be taken off the list
 * again.
 */
public final class UrlScreen {
  private static final int LISTED = 100_000;
  private static final int REQUESTS = 1_000_000;

  private UrlScreen() {}

  private static String url(long number) {
    return "https://example.com/page/" + number;
  }

  public static void main(String[] args) throws IOException {
    try (Playground playground = new Playground()) {
      CountingBloomFilter suspects =
          playground.store.openOrCreate("urls", CountingBloomFilter.spec(LISTED, 0.01).textKeys());
      Set<String> database = new HashSet<>(); // stands for a remote service
      for (long number = 0; number < LISTED; number++) {
        if (database.add(url(100 * number))) {
          suspects.add(url(100 * number));
        }
      }
      // The exact record says that it was added, so it may be removed.
      if (database.remove(url(0))) {
        suspects.remove(url(0));
      }

      long lookups = 0;
      long blocked = 0;
      for (long request = 0; request < REQUESTS; request++) {
        if (suspects.mightContain(url(request))) {
          lookups++;
          blocked += database.contains(url(request)) ? 1 : 0;
        }
      }
      System.out.printf(
          "%d requests, %d blocked, %d lookups, %d lookups saved%n",
          REQUESTS, blocked, lookups, REQUESTS - lookups);
    }
  }
}
