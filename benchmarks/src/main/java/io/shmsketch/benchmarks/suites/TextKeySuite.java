package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Settings.FPP;
import static io.shmsketch.benchmarks.setup.Size.IN_CACHE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Texts;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.membership.BloomFilter;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What encoding text adds to a Bloom lookup. Half of the lookups hit. */
final class TextKeySuite extends FilterSuite {
  private static final String TEXT = "Bloom lookup of 20 ASCII characters";
  private static final String BYTES = "the same key as byte[]";

  TextKeySuite() {
    time(
        TEXT,
        () -> {
          String[] keys = ids().toArray(String[]::new);
          BloomFilter filter = halfOfTheIds();
          return eachIndex(i -> filter.mightContain(keys[(int) i])).on(filter);
        });
    time(
        TEXT + ": " + BYTES,
        () -> {
          byte[][] keys = ids().map(id -> id.getBytes(UTF_8)).toArray(byte[][]::new);
          BloomFilter filter = halfOfTheIds();
          return eachIndex(i -> filter.mightContain(keys[(int) i])).on(filter);
        });
    goalAgainst(BYTES, TEXT, 1 / 1.25);
  }

  private static Stream<String> ids() {
    return LongStream.range(0, Case.KEYS).mapToObj(Texts::id);
  }

  private static BloomFilter halfOfTheIds() throws IOException {
    BloomFilter filter = emptyBloom(FPP);
    filter.addAll(Keys.first(IN_CACHE.keys() - Case.KEYS).toArray());
    ids().filter(id -> id.hashCode() % 2 == 0).forEach(filter::add);
    return filter;
  }

  /** Passes the numbers below {@link Case#KEYS} to an operation. */
  private static Loop eachIndex(LongPredicate operation) {
    return Loop.testing(keys -> Arrays.setAll(keys, i -> i), operation);
  }
}
