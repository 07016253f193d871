package io.shmsketch.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.dynatrace.hash4j.hashing.Hashing;
import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.type.Header;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.agrona.concurrent.CachedEpochClock;
import org.agrona.concurrent.EpochClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SteadyWindowedBloomFilterTest extends FilterContract<WindowedBloomFilter> {
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final int SLICES = 10;
  private static final long SLICE = 6000;
  private static final long START = 1_700_000_000_000L / SLICE * SLICE;

  private final CachedEpochClock clock = new CachedEpochClock();
  private long nextKey;

  @Override
  protected SketchSpec<WindowedBloomFilter> spec() {
    return WindowedBloomFilter.steadySpec(4000, 0.001, Duration.ofDays(3000), 2);
  }

  private static SketchSpec<WindowedBloomFilter> perMinute(long capacity, double fpp) {
    return WindowedBloomFilter.steadySpec(capacity, fpp, MINUTE, SLICES);
  }

  private WindowedBloomFilter started(SketchSpec<WindowedBloomFilter> spec) {
    clock.update(START);
    return spec.allocateDirect().withClock(clock);
  }

  private long[] newKeys(int count) {
    nextKey += count;
    return LongStream.range(nextKey - count, nextKey).toArray();
  }

  /** Adds new keys until one is refused, and returns how many went in. */
  private long burst(WindowedBloomFilter filter) {
    return catchThrowableOfType(SketchFullException.class, () -> filter.addAll(newKeys(20_000)))
        .applied();
  }

  @ParameterizedTest
  @CsvSource({"1e-1,3600", "1e-2,1", "1e-2,60", "1e-3,86400", "1e-4,600"})
  void theRateHoldsInFourTimesThePlainSpace(double fpp, long seconds) {
    int capacity = 300_000;
    SketchSpec<WindowedBloomFilter> spec =
        WindowedBloomFilter.steadySpec(capacity, fpp, Duration.ofSeconds(seconds), SLICES);
    assertThat(spec.sizeInBytes()).isLessThan(4 * BloomFilter.spec(capacity, fpp).sizeInBytes());
    WindowedBloomFilter filter = started(spec);
    for (int slice = 0; slice < SLICES + 3; slice++) {
      clock.advance(seconds * 1000 / SLICES);
      filter.addAll(newKeys(capacity / SLICES));
    }
    double measured = measuredRate(filter, (int) Math.max(100_000, 200 / fpp));
    assertThat(measured).isBetween(fpp / 3, fpp);
    assertThat(filter.statistics().error()).isBetween(0.8 * measured, 1.25 * measured);
    assertThat(filter.statistics().count()).isBetween(310_000L, 335_000L);
    assertThat(filter.health()).isEqualTo(Health.OK);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10, 25, 300, 5000})
  void aSmallFilterTakesItsSteadyStream(int capacity) {
    for (int seed = 0; seed < 5; seed++) {
      WindowedBloomFilter filter = started(perMinute(capacity, 0.01).withSeed(seed));
      for (int slice = 0; slice < 3 * SLICES; slice++) {
        clock.advance(SLICE);
        filter.addAll(newKeys((capacity + SLICES - 1) / SLICES));
        assertThat(filter.statistics().error()).isLessThan(0.01);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-1, 1e-2, 1e-4})
  void aBurstIsRefusedOnlyUntilTheNextSlice(double fpp) {
    WindowedBloomFilter filter = started(perMinute(30_000, fpp));
    assertThat(burst(filter)).isGreaterThan(3600);
    assertThat(filter.health().status()).isEqualTo(Health.Status.FAILING);
    byte[] full = filter.toByteArray();
    assertThatThrownBy(() -> filter.touch(-1))
        .isInstanceOf(SketchFullException.class)
        .hasMessageContainingAll("next slice", "3000 keys per slice");
    assertThat(filter.toByteArray()).isEqualTo(full);
    for (int slice = 0; slice < 2 * SLICES; slice++) {
      clock.advance(SLICE);
      assertThat(burst(filter)).isGreaterThan(3000);
      assertThat(filter.statistics().error()).isLessThan(2.6 * fpp);
    }
  }

  @Test
  void touchingKeysOfEarlierSlicesCountsAsABurst() {
    WindowedBloomFilter filter = started(perMinute(1000, 0.01));
    for (int slice = 0; slice < SLICES; slice++) {
      filter.addAll(newKeys(100));
      clock.advance(SLICE);
    }
    assertThatThrownBy(() -> LongStream.range(0, nextKey).forEach(filter::touch))
        .isInstanceOf(SketchFullException.class);
    assertThat(filter.statistics().error()).isLessThan(0.02);
  }

  @Test
  void eachWinningKeyLastsTheWindowAndIsGoneOneSliceLater() {
    WindowedBloomFilter filter = started(perMinute(10_000, 1e-6));
    for (int slice = 0; slice < 4 * SLICES; slice++, clock.advance(SLICE)) {
      assertThat(Arrays.stream(newKeys(200)).allMatch(filter::add)).isTrue();
      long oldest = Math.max(0, nextKey - 200 * (SLICES + 1));
      assertThat(LongStream.range(oldest, nextKey).noneMatch(filter::add)).isTrue();
      assertThat(LongStream.range(0, oldest).noneMatch(filter::mightContain)).isTrue();
    }
  }

  /** A tag that was too short would repeat after a number of laps that is a power of two. */
  @ParameterizedTest
  @ValueSource(longs = {1, 60, 3600, 86_400})
  void aWriterThatWakesAnyNumberOfLapsLaterWipesNothing(long seconds) {
    long lap = seconds * 1100;
    for (long later = lap; later < START; later *= 2) {
      WindowedBloomFilter shared =
          WindowedBloomFilter.steadySpec(1000, 1e-6, Duration.ofSeconds(seconds), SLICES)
              .allocateDirect();
      shared.withClock(() -> 0).touch(-1);
      long wakes = later;
      WindowedBloomFilter present = shared.withClock(() -> wakes);
      long[] live = newKeys(100);
      EpochClock stopped =
          () -> {
            present.addAll(live);
            return 0;
          };
      assertThat(shared.withClock(stopped).add(-2)).isTrue();
      assertThat(Arrays.stream(live).allMatch(present::mightContain)).isTrue();
      assertThat(present.mightContain(-2)).isTrue();
      assertThat(present.mightContain(-1)).isFalse();
    }
  }

  @Test
  void tagsNumberEveryLapUntil2100() {
    long end = Instant.parse("2100-01-01T00:00:00Z").toEpochMilli();
    for (long millis = 1000; millis < Duration.ofDays(3660).toMillis(); millis += millis / 2) {
      int slices = 1 + (int) (millis % 63);
      int tagBits =
          WindowedBloomLayout.sized(1, 0.5, Duration.ofMillis(millis), slices, true).tagBits();
      assertThat(end / (millis + millis / slices)).isLessThan((1L << tagBits) - 1);
    }
  }

  /** Each reading of the clock takes a millisecond, so a slice turns after every few keys. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void atMostOneRacerWinsAKeyWhileSlicesTurn(boolean steady) {
    int keys = Effort.of(100_000, 600_000);
    AtomicLong time = new AtomicLong();
    WindowedBloomFilter filter =
        (steady
                ? WindowedBloomFilter.steadySpec(5000, 0.001, Duration.ofSeconds(1), 50)
                : WindowedBloomFilter.spec(5000, 0.001, Duration.ofSeconds(1), 50))
            .allocateDirect()
            .withClock(time::incrementAndGet);
    AtomicIntegerArray wins = new AtomicIntegerArray(keys);
    AtomicInteger current = new AtomicInteger();
    Race.run(
        3,
        thread -> {
          long began = time.get();
          for (int key = current.get(); key < keys; key = current.get()) {
            boolean won = filter.add(key);
            long ended = time.get();
            // A racer that was held up for a whole window may rightly win an expired key again.
            if (won && ended - began < 500) {
              wins.incrementAndGet(key);
            }
            began = ended;
            current.compareAndSet(key, key + 1);
          }
        });
    assertThat(IntStream.range(0, keys).map(wins::get).max()).hasValue(1);
  }

  @Test
  void eachSpecOpensOnlyItsOwnLayout() throws IOException {
    SketchSpec<WindowedBloomFilter> steady = perMinute(1000, 0.01);
    SketchSpec<WindowedBloomFilter> bursty = WindowedBloomFilter.spec(1000, 0.01, MINUTE, SLICES);
    ByteBuffer buffer =
        ByteBuffer.allocateDirect((int) bursty.sizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
    bursty.format(buffer);
    assertThat((int) buffer.getChar(HeaderBytes.LAYOUT_VERSION_OFFSET)).isEqualTo(1);
    assertThat(Header.parse(buffer).isOutdated()).isFalse();
    assertThatThrownBy(() -> steady.attach(buffer)).isInstanceOf(SpecMismatchException.class);
    steady.format(buffer);
    assertThat((int) buffer.getChar(HeaderBytes.VERSION_OFFSET)).isEqualTo(Sketch.FORMAT_VERSION);
    assertThat((int) buffer.getChar(HeaderBytes.LAYOUT_VERSION_OFFSET)).isEqualTo(2);
    assertThatThrownBy(() -> bursty.attach(buffer)).isInstanceOf(SpecMismatchException.class);
  }

  @Test
  void aKeySetsTheWordsThatTheFormatDescribes() {
    SketchSpec<WindowedBloomFilter> spec = perMinute(100_000, 0.1);
    assertThat(spec.parameters())
        .containsEntry("tag-bits", 26L)
        .containsEntry("words-per-block", 2L)
        .containsEntry("partitions", 1L);
    WindowedBloomFilter filter = started(spec);
    filter.add(7);
    ByteBuffer bytes = ByteBuffer.wrap(filter.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
    long hash = Hashing.xxh3_64().hashLongToLong(7);
    long block =
        Hashes.reduce(hash, spec.parameters().getOrDefault("blocks-per-partition", 0).longValue());
    for (int word = 0; word < 2; word++) {
      long expected = (START / SLICE / 11) << 38;
      for (int shift = 43; shift > 0; shift -= 21) {
        expected |= 1L << ((((Hashes.derive(hash, 16 + word) >>> shift) & 0x1F_FFFF) * 38) >> 21);
      }
      long index = (2 * block + word) * 11 + START / SLICE % 11;
      assertThat(bytes.getLong(Header.BYTES + (int) index * Long.BYTES)).isEqualTo(expected);
    }
  }
}
