package io.shmsketch.frequency;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Health;
import io.shmsketch.RealText;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.kernel.heavyhitters.HitterShape;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.KeyStream;
import io.shmsketch.testkit.Race;
import io.shmsketch.testkit.Rendezvous;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class WindowedHeavyHittersTest extends TopKeysContract<WindowedHeavyHitters> {
  private static final int SLICES = 3;
  private static final int EVICTION_ROUNDS = Effort.of(1000, 4000);

  private final AtomicLong seconds = new AtomicLong(1000);

  @Override
  protected SketchSpec<WindowedHeavyHitters> spec() {
    return WindowedHeavyHitters.spec(0.001, Duration.ofDays(3000), 1);
  }

  private WindowedHeavyHitters threeSeconds(double threshold) {
    return onClock(
        WindowedHeavyHitters.spec(threshold, Duration.ofSeconds(SLICES), SLICES).allocateDirect());
  }

  private WindowedHeavyHitters onClock(WindowedHeavyHitters sketch) {
    return sketch.withClock(() -> seconds.get() * 1000);
  }

  /** Every second has another Zipf stream, and every other second it has new keys. */
  @Test
  void reportsFollowHotKeysThatChange() throws IOException {
    int perSlice = 20_000;
    long[] keys = new long[12 * perSlice];
    WindowedHeavyHitters sketch = threeSeconds(0.001);
    WindowedHeavyHitters[] halves = {threeSeconds(0.001), threeSeconds(0.001)};
    for (int slice = 0; slice < 12; slice++, seconds.incrementAndGet()) {
      long[] fresh = KeyStream.ZIPF.keys(perSlice, 1_000_000, slice);
      for (int i = 0; i < perSlice; i++) {
        long key = fresh[i] + slice / 2 * 1_000_000L;
        keys[slice * perSlice + i] = key;
        sketch.add(key);
        halves[i % 2].add(key);
      }
      long[] live =
          Arrays.copyOfRange(keys, Math.max(0, slice - SLICES) * perSlice, (slice + 1) * perSlice);
      assertReportsHeavyKeys(sketch, live);
      if (slice == 10) {
        halves[0].merge(halves[1]);
      } else if (slice == 11) {
        sketch = onClock(Sketch.fromBytes(sketch.toByteArray(), WindowedHeavyHitters.class));
        assertReportsHeavyKeys(sketch, live);
        assertThat(halves[0].total()).isEqualTo(live.length - perSlice / 2);
        assertThat(sketch.top(100_000).entries().stream().map(KeyCount::keyAsLong))
            .allMatch(KeyStream.counts(live)::containsKey, "was added within the window");
      }
    }
  }

  @Test
  void aKeyThatIsHeavyOnlyOverTheWholeWindowIsFoundInRealText() {
    List<String> words = RealText.words();
    WindowedHeavyHitters sketch = threeSeconds(0.01);
    int perSlice = words.size() / 8 + 1;
    for (int at = 0; at < words.size(); at++) {
      seconds.set(1000 + at / perSlice);
      sketch.add(words.get(at));
    }
    Map<String, Long> exact =
        words.stream()
            .skip(4L * perSlice)
            .collect(Collectors.groupingBy(word -> word, Collectors.counting()));
    TopKeys report = sketch.heavyHitters();
    assertThat(report.complete()).isTrue();
    assertThat(report.certain().get(0).keyAsString()).isEqualTo("the");
    report
        .entries()
        .forEach(
            entry ->
                assertThat(exact.remove(entry.keyAsString()))
                    .isBetween(entry.lowerBound(), entry.count()));
    assertThat(exact.values()).allMatch(count -> count <= report.maxOmitted());
  }

  @Test
  void aKeyThatStopsIsGoneASliceAfterTheWindowAndCanComeBack() {
    WindowedHeavyHitters sketch = threeSeconds(0.5);
    for (int lap = 0; lap < 40; lap++) {
      sketch.add("again", 5);
      sketch.add("lap " + lap, 3);
      seconds.addAndGet(SLICES);
      TopKeys report = sketch.top(9);
      assertThat(report.certain())
          .extracting(KeyCount::keyAsString)
          .containsExactly("again", "lap " + lap);
      assertThat(report.complete()).isTrue();
      seconds.incrementAndGet();
      assertThat(sketch.top(9).entries()).isEmpty();
    }
  }

  /** Hints and light counts keep only the low bits of a lap, so those repeat after such spells. */
  @Test
  void noIdleSpellRevivesOrHidesACount() {
    WindowedHeavyHitters sketch = threeSeconds(0.1);
    for (int bits = 0; bits < 24; bits++) {
      seconds.addAndGet((SLICES + 1L) << bits);
      WindowedHeavyHitters fresh = threeSeconds(0.1);
      for (long key : KeyStream.ZIPF.keys(bits % 2 == 0 ? 3000 : 300, 1000, bits)) {
        sketch.add(key);
        fresh.add(key);
      }
      assertThat(sketch.top(100)).isEqualTo(fresh.top(100));
      assertThat(LongStream.range(0, 1000))
          .allMatch(key -> sketch.estimate(key) == fresh.estimate(key));
    }
  }

  @Test
  void racingWritersLoseNoHeavyKeyAsTablesAreReused() {
    WindowedHeavyHitters sketch = threeSeconds(0.001);
    for (int lap = 0; lap < 5; lap++, seconds.addAndGet(SLICES + 1)) {
      long[] keys = KeyStream.HEAVY_LAST.keys(60_000, 1_000_000, lap);
      AtomicLong next = new AtomicLong();
      Race.run(
          3,
          thread -> {
            for (long at; (at = next.getAndIncrement()) < keys.length; ) {
              seconds.addAndGet(at == 20_000 || at == 40_000 ? 1 : 0);
              sketch.add(keys[(int) at]);
            }
          });
      assertReportsHeavyKeys(sketch, keys);
    }
  }

  /**
   * The sketch has one set of slots, which each round fills with light keys. One thread then evicts
   * them, while another makes some of them heavy. No key may be dropped with more than the report
   * admits to.
   */
  @Test
  void aKeyThatTurnsHeavyWhileItIsEvictedIsKeptOrAccountedFor() {
    int slots = HitterShape.SLOTS_PER_SET;
    WindowedHeavyHitters sketch = threeSeconds(0.5);
    Rendezvous rendezvous = new Rendezvous();
    AtomicLong lost = new AtomicLong();
    Race.run(
        2,
        thread -> {
          SplittableRandom random = new SplittableRandom(thread);
          for (int round = 0; round < EVICTION_ROUNDS; round++) {
            long first = 2L * slots * round;
            if (thread == 0) {
              seconds.addAndGet(SLICES + 1);
              LongStream.range(first, first + slots).forEach(key -> sketch.add(key, 10));
            }
            rendezvous.meet();
            for (int i = 0; i < slots / 4; i++) {
              for (int spin = random.nextInt(30); spin > 0; spin--) {
                Thread.onSpinWait();
              }
              sketch.add(thread == 0 ? first + slots + i : first + i, thread == 0 ? 100 : 10_000);
            }
            rendezvous.meet();
            if (thread == 0) {
              TopKeys report = sketch.top(slots);
              List<Long> listed = report.entries().stream().map(KeyCount::keyAsLong).toList();
              for (int i = 0; i < slots; i++) {
                if (!listed.contains(first + i)
                    && report.maxOmitted() < (i < slots / 4 ? 10_010 : 10)) {
                  lost.incrementAndGet();
                }
              }
            }
          }
        });
    assertThat(lost).hasValue(0);
  }

  @Test
  void aReportThatOutlastsEverySliceClaimsNothing() {
    WindowedHeavyHitters sketch = threeSeconds(0.01);
    WindowedHeavyHitters writer = sketch.withClock(() -> seconds.incrementAndGet() * 1000);
    writer.add("hot");
    // Each reading of this clock is followed at once by a writer's move to the next slice.
    WindowedHeavyHitters reader =
        sketch.withClock(
            () -> {
              long before = seconds.get() * 1000;
              writer.add("hot");
              return before;
            });
    TopKeys report = reader.top(1);
    assertThat(report.complete()).isFalse();
    assertThat(report.certain()).isEmpty();
    assertThat(report.entries()).extracting(KeyCount::keyAsString).containsExactly("hot");
  }

  @Test
  void aTotalThatLostCountMakesReportsIncompleteUntilItExpires() {
    WindowedHeavyHitters sketch = threeSeconds(0.01);
    sketch.add("huge", 1L << 33);
    sketch.add("large", 1L << 31);
    assertThat(sketch.heavyHitters().complete()).isFalse();
    assertThat(sketch.top(2).entries())
        .extracting(KeyCount::lowerBound)
        .containsExactly(1L << 33, 1L << 31);
    assertThat(sketch.health().status()).isEqualTo(Health.Status.FAILING);
    seconds.addAndGet(SLICES + 1);
    assertThat(sketch.heavyHitters().complete()).isTrue();
    assertThat(sketch.health()).isEqualTo(Health.OK);
  }

  @Test
  void theDoubtAfterAMachineCrashPassesWithTheWindow() throws Exception {
    var spec =
        (Spec<WindowedHeavyHitters>) WindowedHeavyHitters.spec(0.5, Duration.ofSeconds(1), 50);
    Memory memory = Memory.allocate(spec.sizeInBytes());
    onClock(spec.create(memory, FileIdentity.NONE)).add("before the crash");

    WindowedHeavyHitters crashed =
        spec.layout().attach(new Attachment(Header.parse(memory), memory, true));
    WindowedHeavyHitters replay = onClock(crashed);
    WindowedHeavyHitters merged = onClock(spec.allocateDirect());
    merged.merge(replay);
    for (WindowedHeavyHitters doubted : List.of(replay, merged)) {
      assertThat(doubted.heavyHitters().complete()).isFalse();
      assertThat(doubted.health().advice()).contains("crashed");
    }
    seconds.addAndGet(2);
    for (WindowedHeavyHitters cleared : List.of(replay, merged)) {
      assertThat(cleared.heavyHitters().complete()).isTrue();
      assertThat(cleared.health()).isEqualTo(Health.OK);
    }
  }
}
