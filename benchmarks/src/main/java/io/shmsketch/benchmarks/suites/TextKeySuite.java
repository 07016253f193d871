package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Settings.FPP;
import static io.shmsketch.benchmarks.setup.Size.IN_CACHE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Funnels;
import io.shmsketch.benchmarks.setup.Texts;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.membership.BloomFilter;
import java.util.Arrays;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** What encoding and hashing text adds to a Bloom lookup, beside Guava's. */
final class TextKeySuite extends FilterSuite {
  TextKeySuite() {
    timeText("20 ASCII characters", Texts::id);
    timeText("120 ASCII characters", Texts::url);
    timeText("12 characters, not ASCII", Texts::notAscii);
    if (Texts.hasWords()) {
      timeText("dictionary words", Texts::word);
    }
  }

  private void timeText(String kind, LongFunction<String> text) {
    Supplier<String[]> strings =
        () -> LongStream.range(0, Case.KEYS).mapToObj(text).toArray(String[]::new);
    time(
        "Bloom lookup of text, " + kind,
        () -> {
          String[] keys = strings.get();
          BloomFilter filter = fullBloom(FPP);
          return eachIndex(i -> filter.mightContain(keys[(int) i]));
        });
    time(
        "Bloom lookup of text, " + kind + ": Guava",
        () -> {
          String[] keys = strings.get();
          var filter =
              com.google.common.hash.BloomFilter.create(
                  Funnels.stringFunnel(UTF_8), IN_CACHE.keys(), FPP);
          IntStream.range(0, IN_CACHE.keys()).forEach(i -> filter.put("filler" + i));
          return eachIndex(i -> filter.mightContain(keys[(int) i]));
        });
  }

  /** Passes the numbers below {@link Case#KEYS} to an operation. */
  private static Loop eachIndex(LongPredicate operation) {
    return Loop.testing(keys -> Arrays.setAll(keys, i -> i), operation);
  }
}
