package io.shmsketch.exact;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Sketch;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.UpdateRefusedException;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Random calls beside a plain model, through growth, many laps of the ring, copies and resizes. */
class TableModelTest {
  private static final int STEPS = 30_000;
  private static final int STEPS_PER_COPY = 1501;
  private static final long[] AMOUNTS = {
    1, 1, 1, 1, -1, 0, 1L << 62, -(1L << 62), Long.MAX_VALUE, Long.MIN_VALUE
  };

  private final SplittableRandom random = new SplittableRandom(1);
  private long time = 1000;

  private record Held(long count, long deadline) {}

  private String randomKey(int among) {
    int number = random.nextInt(among);
    return "\0".repeat(number % 3) + (number < 3 ? "" : "k".repeat(number % 56) + number);
  }

  /** Returns by turns an export that is imported again, and a copy into another capacity. */
  private <T extends ExactTable> T copy(T table, SketchSpec<T> resized, int step)
      throws IOException {
    table.verify();
    if (step / STEPS_PER_COPY % 2 == 0) {
      return Sketch.fromBytes(table.toByteArray(), resized.type().handleClass());
    }
    T copy = resized.allocateDirect();
    table.table.freeze();
    table.verify();
    table.table.copyTo(copy.table);
    return copy;
  }

  private SketchSpec<CounterMap> counters(long ttl) {
    return (ttl == 0
            ? CounterMap.spec(random.nextInt(1, 200))
            : CounterMap.spec(random.nextInt(400, 500), Duration.ofMillis(ttl)))
        .withSeed(random.nextLong());
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 50})
  void countersAgreeWithAMap(long ttl) throws IOException {
    CounterMap map = counters(ttl).allocateDirect().withClock(() -> time);
    Map<String, Held> model = new HashMap<>();
    for (int step = 1; step <= STEPS; step++) {
      time += random.nextInt(5) == 0 ? 1 : 0;
      if (ttl > 0) {
        model.values().removeIf(held -> held.deadline <= time);
      }
      String key = randomKey(ttl == 0 ? 3000 : 60);
      Held held = model.getOrDefault(key, new Held(0, time + ttl));
      switch (random.nextInt(6)) {
        case 0 ->
            assertThat(map.get(key)).isEqualTo(map.get(key.getBytes(UTF_8))).isEqualTo(held.count);
        case 1 -> {
          assertThat(map.remove(key)).isEqualTo(held.count);
          model.remove(key);
        }
        default -> add(map, model, key, held);
      }
      if (step % STEPS_PER_COPY == 0) {
        map = copy(map, counters(ttl), step).withClock(() -> time);
        assertHolds(map, model);
      }
    }
  }

  private void add(CounterMap map, Map<String, Held> model, String key, Held held) {
    long amount = AMOUNTS[random.nextInt(AMOUNTS.length)];
    long sum = held.count + amount;
    if (sum < held.count != amount < 0) {
      assertThatThrownBy(() -> addInSomeForm(map, key, amount))
          .isExactlyInstanceOf(UpdateRefusedException.class);
    } else {
      assertThat(addInSomeForm(map, key, amount)).isEqualTo(sum);
      model.put(key, new Held(sum, held.deadline));
    }
  }

  /** A key in an array takes a way of its own, which must ignore the bytes around it. */
  private long addInSomeForm(CounterMap map, String key, long amount) {
    int start = random.nextInt(10);
    byte[] framed = ("<".repeat(start) + key + ">".repeat(random.nextInt(2))).getBytes(UTF_8);
    return random.nextBoolean()
        ? map.addAndGet(key, amount)
        : map.addAndGet(framed, start, key.length(), amount);
  }

  private static void assertHolds(CounterMap map, Map<String, Held> model) {
    Map<String, Long> expected = new HashMap<>();
    model.forEach((key, held) -> expected.put(key, held.count));
    Map<String, Long> listed = new HashMap<>();
    map.forEach((key, count) -> assertThat(listed.put(key.asString(), count)).isNull());
    assertThat(listed).isEqualTo(expected);
    assertThat(map.size()).isEqualTo(expected.size());
    assertThat(map.top(7).stream().map(entry -> Map.entry(entry.key().asString(), entry.count())))
        .containsExactlyElementsOf(
            expected.entrySet().stream()
                .sorted(
                    Map.Entry.<String, Long>comparingByValue(Comparator.reverseOrder())
                        .thenComparing(Map.Entry.comparingByKey()))
                .limit(7)
                .toList());
  }

  /** The capacity is exactly the number of keys, so this also shows that successors fit. */
  @ParameterizedTest
  @CsvSource({"100, 1000, 100", "3, 1000, 1", "7, 30, 5", "1000000007, 1000, 2000000"})
  void aLimiterAgreesWithTokenBuckets(long permits, long period, long burst) throws IOException {
    int keys = 200;
    SketchSpec<RateLimiter> spec =
        RateLimiter.spec(keys, permits, Duration.ofMillis(period), burst);
    RateLimiter limiter = spec.allocateDirect().withClock(() -> time);
    Map<String, Held> model = new HashMap<>(); // The tokens times the period, and when they were.
    int granted = 0;
    for (int step = 1; step <= STEPS; step++) {
      time += random.nextInt(keys) == 0 ? random.nextLong(burst * period / permits + 1) : 0;
      String key = randomKey(keys);
      Held held = model.getOrDefault(key, new Held(burst * period, time));
      long tokens = Math.min(burst * period, held.count + (time - held.deadline) * permits);
      long wanted = random.nextLong(burst) + 1;
      long lacking = Math.max(0, wanted * period - tokens);
      assertThat(limiter.millisToWait(key, wanted)).isEqualTo((lacking + permits - 1) / permits);
      assertThat(limiter.tryAcquire(key, wanted)).isEqualTo(lacking == 0);
      if (lacking == 0) {
        model.put(key, new Held(tokens - wanted * period, time));
        granted++;
      }
      if (step % STEPS_PER_COPY == 0) {
        limiter = copy(limiter, spec, step).withClock(() -> time);
      }
    }
    assertThat(granted).isBetween(STEPS / 10, STEPS * 9 / 10);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 50})
  void aFrozenTableAnswersQueriesAndRefusesEveryChange(long ttl) {
    CounterMap map = counters(ttl).allocateDirect().withClock(() -> time);
    for (long key = 0; key < 300; key++) {
      map.addAndGet(key, key);
    }
    map.remove(7);
    map.table.freeze();
    map.table.freeze();
    for (long key = 0; key < 400; key++) {
      long k = key;
      assertThatThrownBy(() -> map.addAndGet(k, 1)).isInstanceOf(SketchRetiredException.class);
      assertThat(map.get(key)).isEqualTo(key == 7 || key >= 300 ? 0 : key);
    }
    assertThatThrownBy(() -> map.removeAll(new long[] {7, 500, 8, 9}))
        .isInstanceOfSatisfying(
            SketchRetiredException.class, e -> assertThat(e.applied()).isEqualTo(2));
    assertThat(map.size()).isEqualTo(299);
  }
}
