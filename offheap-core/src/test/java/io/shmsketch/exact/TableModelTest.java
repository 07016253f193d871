package io.shmsketch.exact;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.UpdateRefusedException;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Random calls beside a plain model, through growth, expiry, copies and resizes. */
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
    return "\0".repeat(number % 3)
        + (number < 3 ? "" : "k".repeat(number % 56 * (number % 7 == 0 ? 5 : 1)) + number);
  }

  /** Returns by turns an export that is imported again, and a copy into another capacity. */
  private <T extends ExactTable> T copy(T table, SketchSpec<T> resized, int step)
      throws IOException {
    table.verify();
    if (step / STEPS_PER_COPY % 2 == 0) {
      return Sketch.fromBytes(table.toByteArray(), resized.type().handleClass());
    }
    T copy = resized.allocateDirect();
    table.freezeForCopy();
    table.verify();
    table.copyEntriesTo(copy);
    return copy;
  }

  private SketchSpec<CounterMap> counters(long ttl) {
    return (ttl == 0
            ? CounterMap.spec(random.nextInt(1, 200))
            : CounterMap.spec(random.nextInt(1, 100), Duration.ofMillis(ttl)))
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
      switch (random.nextInt(9)) {
        case 0 ->
            assertThat(map.get(key)).isEqualTo(map.get(key.getBytes(UTF_8))).isEqualTo(held.count);
        case 1 -> {
          assertThat(map.remove(key)).isEqualTo(held.count);
          model.remove(key);
        }
        case 2 -> {
          long sum = held.count + 1;
          boolean within = sum >= -2 && sum <= 3;
          assertThat(map.tryAdd(key, 1, -2, 3)).isEqualTo(within);
          if (within) {
            model.put(key, new Held(sum, held.deadline));
          }
        }
        case 3 -> {
          assertThat(map.compareAndSet(key, 1, 2)).isEqualTo(held.count == 1);
          model.computeIfPresent(
              key, (same, old) -> old.count == 1 ? new Held(2, old.deadline) : old);
        }
        case 4 -> {
          assertThat(map.contains(key)).isEqualTo(model.containsKey(key));
          map.set(key, 0);
          model.put(key, new Held(0, held.deadline));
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

  /** A key in an array must ignore the bytes around it. */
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

  private record Stored(String value, long deadline) {}

  private String randomValue() {
    int[] longest = {0, 9, 9, 100, 100, 140, 3000, random.nextInt(30) == 0 ? 65_536 : 1};
    String letter = String.valueOf((char) ('a' + random.nextInt(2)));
    return letter.repeat(Math.max(0, longest[random.nextInt(longest.length)] - random.nextInt(3)));
  }

  @Test
  void aMapAgreesWithAHashMapWithAClock() throws IOException {
    ExactMap map = ExactMap.spec(1).allocateDirect().withClock(() -> time);
    Map<String, Stored> model = new HashMap<>();
    for (int step = 1; step <= STEPS; step++) {
      time += random.nextInt(5) == 0 ? 1 : 0;
      String key = randomKey(step % 2 == 0 ? 20 : 1500);
      model.computeIfPresent(key, (same, held) -> held.deadline > time ? held : null);
      Stored after = callAtRandom(map, key, model.get(key));
      model.compute(key, (same, before) -> after);
      if (step % STEPS_PER_COPY == 0) {
        model.values().removeIf(held -> held.deadline <= time);
        assertHoldsValues(map, model);
        map = copy(map, ExactMap.spec(random.nextInt(1, 300)), step).withClock(() -> time);
      }
    }
  }

  /** Makes one call, checks its answer, and returns what the key should hold after it. */
  private Stored callAtRandom(ExactMap map, String key, Stored held) {
    Duration ttl = Duration.ofMillis(random.nextInt(1, 400));
    Stored forEver = new Stored(randomValue(), Long.MAX_VALUE);
    Stored expiring = new Stored(forEver.value, time + ttl.toMillis());
    byte[] value = forEver.value.getBytes(UTF_8);
    String guess = held != null && random.nextBoolean() ? held.value : randomValue();
    boolean guessed = held != null && guess.equals(held.value);
    switch (random.nextInt(9)) {
      case 0 -> {
        map.put(key, value);
        return forEver;
      }
      case 1 -> {
        map.put(key, value, ttl);
        return expiring;
      }
      case 2 -> {
        assertThat(map.putIfAbsent(key, value, ttl)).isEqualTo(held == null);
        return held == null ? expiring : held;
      }
      case 3 -> {
        assertThat(map.compareAndSet(key, guess.getBytes(UTF_8), value)).isEqualTo(guessed);
        return guessed ? forEver : held;
      }
      case 4 -> {
        assertThat(map.remove(key, guess.getBytes(UTF_8))).isEqualTo(guessed);
        return guessed ? null : held;
      }
      case 5 -> {
        assertThat(map.expire(key, ttl)).isEqualTo(held != null);
        return held == null ? null : new Stored(held.value, expiring.deadline);
      }
      case 6 -> {
        assertThat(map.update(key, now -> now.set(now.length() > 50 ? new byte[0] : value)))
            .isTrue();
        return held == null
            ? forEver
            : new Stored(held.value.length() > 50 ? "" : forEver.value, held.deadline);
      }
      default -> {
        assertThat(map.get(key)).isEqualTo(held == null ? null : held.value.getBytes(UTF_8));
        assertThat(map.millisToLive(key))
            .isEqualTo(
                held == null
                    ? ExactMap.ABSENT
                    : held.deadline == Long.MAX_VALUE ? ExactMap.FOREVER : held.deadline - time);
        return held;
      }
    }
  }

  private static void assertHoldsValues(ExactMap map, Map<String, Stored> model) {
    Map<String, String> expected = new HashMap<>();
    model.forEach((key, held) -> expected.put(key, held.value));
    Map<String, String> scanned = new HashMap<>();
    long cursor = 0;
    do {
      cursor =
          map.scan(
              cursor,
              7,
              (key, value) ->
                  assertThat(scanned.put(key.asString(), new String(value, UTF_8))).isNull());
    } while (cursor != 0);
    assertThat(scanned.equals(expected)).isTrue();
    assertThat(map.size()).isEqualTo(expected.size());
  }
}
