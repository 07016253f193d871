package io.shmsketch.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Funnels;
import io.shmsketch.Sketch;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Text beside a peer, other shapes and homes, a JVM that mixes them all, and opening. */
final class InterfaceCases {

  private final List<Case> cases = new ArrayList<>();

  private InterfaceCases() {}

  static List<Case> all() {
    InterfaceCases all = new InterfaceCases();
    all.text("20 ASCII characters", Texts::id);
    all.text("120 ASCII characters", Texts::url);
    all.text("12 characters, not ASCII", Texts::notAscii);
    if (Texts.hasWords()) {
      all.text("dictionary words", Texts::word);
    }
    all.shapes();
    all.mixed();
    all.opens();
    return all.cases;
  }

  private static BloomFilter bloom(double fpp) throws IOException {
    BloomFilter filter = Scratch.mapped(BloomFilter.spec(Keys.SMALL, fpp));
    filter.addAll(LongStream.range(0, Keys.SMALL).map(Keys::key).toArray());
    return filter;
  }

  /** Passes the numbers below {@link Case#KEYS} to an operation. */
  private static Loop eachIndex(LongPredicate operation) {
    return Loop.testing(keys -> Arrays.setAll(keys, i -> i), operation);
  }

  private void text(String kind, LongFunction<String> text) {
    Supplier<String[]> strings =
        () -> LongStream.range(0, Case.KEYS).mapToObj(text).toArray(String[]::new);
    cases.add(
        Case.of(
            "Bloom lookup of text, " + kind,
            () -> {
              String[] keys = strings.get();
              BloomFilter filter = bloom(FilterCases.FPP);
              return eachIndex(i -> filter.mightContain(keys[(int) i]));
            }));
    cases.add(
        Case.of(
            "Bloom lookup of text, " + kind + ": Guava",
            () -> {
              String[] keys = strings.get();
              var filter =
                  com.google.common.hash.BloomFilter.create(
                      Funnels.stringFunnel(UTF_8), Keys.SMALL, FilterCases.FPP);
              IntStream.range(0, Keys.SMALL).forEach(i -> filter.put("filler" + i));
              return eachIndex(i -> filter.mightContain(keys[(int) i]));
            }));
  }

  private void shapes() {
    Keys halfHits = Keys.among(2L * Keys.SMALL);
    for (String fpp : List.of("1e-3", "1e-6", "1e-9")) {
      cases.add(
          Case.of(
              "Shape: Bloom lookup at " + fpp,
              () -> Loop.testing(halfHits, bloom(Double.parseDouble(fpp))::mightContain)));
      cases.add(
          Case.of(
              "Shape: Bloom add at " + fpp,
              () -> {
                BloomFilter filter =
                    Scratch.mapped("filter", BloomFilter.spec(Keys.SMALL, Double.parseDouble(fpp)));
                return Loop.testing(
                    Keys.inOrder(Keys.SMALL, () -> Scratch.clear("filter")), filter::add);
              }));
    }
    cases.add(
        Case.of(
            "Shape: Bloom lookup in direct memory",
            () ->
                Loop.testing(
                    halfHits,
                    Sketch.fromBytes(bloom(FilterCases.FPP).toByteArray(), BloomFilter.class)
                        ::mightContain)));
    cases.add(
        Case.of(
            "Shape: growing Bloom lookup, 5 layers",
            () -> {
              GrowingBloomFilter filter =
                  Scratch.mapped(GrowingBloomFilter.spec(Keys.SMALL / 256, FilterCases.FPP));
              filter.addAll(LongStream.range(0, Keys.SMALL).map(Keys::key).toArray());
              return Loop.testing(halfHits, filter::mightContain);
            }));
  }

  /**
   * The same operations as elsewhere, after the shared code has been profiled on everything else.
   */
  private void mixed() {
    Keys halfHits = Keys.among(2L * Keys.SMALL);
    Map<String, Callable<Case.Trial>> trials = new LinkedHashMap<>();
    trials.put(
        "Bloom lookup",
        () -> {
          BloomFilter filter = bloom(FilterCases.FPP);
          return Loop.testing(halfHits, key -> filter.mightContain(key));
        });
    trials.put(
        "Bloom batch lookup",
        () -> {
          BloomFilter filter = bloom(FilterCases.FPP);
          boolean[] answers = new boolean[Case.KEYS];
          return Loop.batch(halfHits, keys -> filter.mightContainEach(keys, answers));
        });
    trials.put(
        "Bloom add",
        () -> {
          BloomFilter filter =
              Scratch.mapped("filter", BloomFilter.spec(Keys.SMALL, FilterCases.FPP));
          return Loop.testing(
              Keys.inOrder(Keys.SMALL, () -> Scratch.clear("filter")), key -> filter.add(key));
        });

    trials.put(
        "Count-Min add",
        () -> {
          CountMinSketch sketch = Scratch.mapped(CountMinSketch.spec(0.001, 0.01));
          return Loop.updating(halfHits, key -> sketch.add(key));
        });
    trials.put(
        "HyperLogLog add",
        () -> {
          HyperLogLog sketch = Scratch.mapped(HyperLogLog.spec(14));
          return Loop.updating(halfHits, key -> sketch.add(key));
        });
    trials.forEach(
        (name, trial) ->
            cases.add(
                Case.of(
                    "Mixed JVM: " + name,
                    () -> {
                      Everything.exercise();
                      return trial.call();
                    })));
  }

  private void opens() {
    for (long capacity : new long[] {1000, 1_000_000_000}) {
      cases.add(
          new Case(
              "Open a filter for " + capacity + " keys",
              200,
              true,
              () -> {
                Scratch.mapped("filter", BloomFilter.spec(capacity, FilterCases.FPP));
                return () -> {
                  for (int i = 0; i < 200; i++) {
                    SketchFile.at(Scratch.file("filter")).open(BloomFilter.class).close();
                  }
                  return 0;
                };
              }));
    }
  }
}
