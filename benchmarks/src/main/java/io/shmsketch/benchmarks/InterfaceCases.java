package io.shmsketch.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Funnels;
import io.shmsketch.KeyBatch;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.crash.Samples;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.TopKeysSketch;
import io.shmsketch.internal.Spec;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Every type of key, other shapes and homes, a JVM that mixes them all, and whole-sketch
 * operations.
 */
final class InterfaceCases {
  private static final Path WORDS = Path.of("/usr/share/dict/words");

  private final List<Case> cases = new ArrayList<>();

  private InterfaceCases() {}

  static List<Case> all() {
    InterfaceCases all = new InterfaceCases();
    all.text("20 ASCII characters", i -> "order-%014x".formatted(Keys.key(i) >>> 8));
    all.text(
        "120 ASCII characters",
        i -> "https://example.com/" + "%020d".formatted(Keys.key(i) >>> 1).repeat(5));
    all.text("12 characters, not ASCII", i -> "注文番号é%07d".formatted(i));
    if (Files.exists(WORDS)) {
      all.text("dictionary words", i -> Words.LIST.get(i * 6 % Words.LIST.size()));
    }
    all.bytes();
    all.shapes();
    all.mixed();
    all.wholeSketches();
    return all.cases;
  }

  private static final class Words {
    static final List<String> LIST = read();

    private static List<String> read() {
      try {
        return Files.readAllLines(WORDS);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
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

  private void text(String kind, IntFunction<String> text) {
    Supplier<String[]> strings =
        () -> IntStream.range(0, Case.KEYS).mapToObj(text).toArray(String[]::new);
    cases.add(
        Case.of(
            "Key: String, " + kind,
            () -> {
              String[] keys = strings.get();
              BloomFilter filter = bloom(FilterCases.FPP);
              return eachIndex(i -> filter.mightContain(keys[(int) i]));
            }));
    cases.add(
        Case.of(
            "Key: String, " + kind + ": Guava",
            () -> {
              String[] keys = strings.get();
              var filter =
                  com.google.common.hash.BloomFilter.create(
                      Funnels.stringFunnel(UTF_8), Keys.SMALL, FilterCases.FPP);
              IntStream.range(0, Keys.SMALL).forEach(i -> filter.put("filler" + i));
              return eachIndex(i -> filter.mightContain(keys[(int) i]));
            }));
  }

  private static ByteBuffer randomBytes(int keyBytes) {
    byte[] bytes = new byte[Case.KEYS + keyBytes];
    new SplittableRandom(1).nextBytes(bytes);
    return ByteBuffer.allocateDirect(bytes.length).put(0, bytes);
  }

  private void bytes() {
    for (int length : new int[] {20, 120}) {
      Map<String, BiFunction<BloomFilter, ByteBuffer, LongPredicate>> forms = new LinkedHashMap<>();
      forms.put(
          "byte[]",
          (filter, buffer) -> {
            byte[] array = new byte[buffer.capacity()];
            buffer.get(0, array);
            return i -> filter.mightContain(array, (int) i, length);
          });
      forms.put(
          "ByteBuffer", (filter, buffer) -> i -> filter.mightContain(buffer, (int) i, length));
      forms.put(
          "DirectBuffer",
          (filter, buffer) -> {
            DirectBuffer agrona = new UnsafeBuffer(buffer);
            return i -> filter.mightContain(agrona, (int) i, length);
          });
      forms.forEach(
          (form, lookup) ->
              cases.add(
                  Case.of(
                      "Key: " + form + ", " + length + " bytes",
                      () -> eachIndex(lookup.apply(bloom(FilterCases.FPP), randomBytes(length))))));
      cases.add(
          Case.of(
              "Key: KeyBatch, " + length + " bytes",
              () -> {
                BloomFilter filter = bloom(FilterCases.FPP);
                ByteBuffer buffer = randomBytes(length);
                KeyBatch batch = new KeyBatch();
                IntStream.range(0, Case.KEYS).forEach(i -> batch.add(buffer, i, length));
                boolean[] answers = new boolean[Case.KEYS];
                return Loop.batch(keys -> {}, keys -> filter.mightContainEach(batch, answers));
              }));
    }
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
        "Bloom lookup, ByteBuffer",
        () -> {
          BloomFilter filter = bloom(FilterCases.FPP);
          ByteBuffer buffer = randomBytes(20);
          return eachIndex(i -> filter.mightContain(buffer, (int) i, 20));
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

  private void wholeSketches() {
    for (SketchSpec<?> spec : Samples.specs()) {
      String suffix = ", " + spec.typeName();
      whole("statistics" + suffix, spec, sketch -> () -> sketch.statistics().count());
      whole(
          "snapshot" + suffix,
          spec,
          sketch ->
              () -> {
                SketchFile.at(Scratch.file("snapshot")).writeSnapshotOf(sketch);
                return 0;
              });
      Class<?> type = ((Spec<?>) spec).layout().type().handleClass();
      if (Mergeable.class.isAssignableFrom(type)) {
        whole(
            "merge" + suffix,
            spec,
            sketch -> {
              Mergeable target = (Mergeable) spec.allocateDirect();
              return () -> {
                target.merge(sketch);
                return 0;
              };
            });
      }
      if (TopKeysSketch.class.isAssignableFrom(type)) {
        whole("top 10" + suffix, spec, sketch -> () -> ((TopKeysSketch) sketch).top(10).total());
      }
    }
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

  private void whole(String name, SketchSpec<?> spec, Function<Sketch, Case.Trial> trial) {
    cases.add(
        Case.of(
            "Whole: " + name,
            1,
            () -> {
              Sketch sketch = Scratch.mapped(spec);
              Samples.add(sketch, 0, Samples.CAPACITY);
              return trial.apply(sketch);
            }));
  }
}
