package io.shmsketch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.frequency.WindowedHeavyHitters;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.quantile.WindowedQuantileSketch;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every windowed type, and a map of one, merges so that each key expires when it would have. */
class WindowMergeTest {
  private static final Duration WINDOW = Duration.ofSeconds(4);
  private static final int SLICES = 4;
  private static final int START = 1_700_000_003;
  private static final int KEYS = 10;

  static List<SketchSpec<?>> specs() {
    return List.of(
        WindowedBloomFilter.spec(100, 1e-6, WINDOW, SLICES),
        WindowedBloomFilter.steadySpec(100, 1e-6, WINDOW, SLICES),
        WindowedCountMinSketch.spec(0.01, 0.01, WINDOW, SLICES),
        WindowedHeavyHitters.spec(0.05, WINDOW, SLICES),
        WindowedHyperLogLog.spec(12, WINDOW, SLICES),
        WindowedQuantileSketch.spec(0.1, WINDOW, SLICES),
        SketchMap.spec(WindowedCountMinSketch.spec(0.01, 0.01, WINDOW, SLICES), 4));
  }

  private static Sketch at(Sketch sketch, long second) {
    return sketch.withClock(() -> second * 1000);
  }

  /** Adds key k in second k after a start, for each key. */
  private static Sketch fill(Sketch sketch, long start, long... keys) {
    for (long key : keys) {
      Sketch view = at(sketch, start + key);
      view = view instanceof SketchMap<?> map ? map.getOrCreate("host") : view;
      if (view instanceof KeySink sink) {
        sink.addAll(new long[] {key});
      } else {
        ((WindowedQuantileSketch) view).record(key);
      }
    }
    return sketch;
  }

  private static long count(Sketch sketch) {
    if (sketch instanceof SketchMap<?> map) {
      return map.get("host") instanceof FrequencySketch host ? host.total() : 0;
    }
    return sketch instanceof WindowedBloomFilter filter
        ? LongStream.range(0, KEYS).filter(filter::mightContain).count()
        : sketch.statistics().count();
  }

  private static List<Long> countsFrom(Sketch sketch, long second) {
    return LongStream.range(second, second + 6).mapToObj(then -> count(at(sketch, then))).toList();
  }

  @ParameterizedTest
  @MethodSource("specs")
  void onTheSystemClockKeysKeepTheirAgesWhateverTheOtherClockShows(SketchSpec<?> spec) {
    for (long skew : new long[] {0, -1002, 77}) {
      Sketch target = fill(spec.allocateDirect(), START, 1, 5, 7);
      Sketch source = fill(spec.allocateDirect(), START + skew, 2, 6, 8, 9);
      ((Mergeable) at(target, START + 9)).merge(at(source, START + skew + 9));
      assertThat(countsFrom(target, START + 9)).containsExactly(5L, 4L, 3L, 2L, 1L, 0L);
    }
  }

  @ParameterizedTest
  @MethodSource("specs")
  void onEventTimeKeysKeepTheirDatesInAnyOrderOfMerging(SketchSpec<?> plainSpec) {
    SketchSpec<?> spec = plainSpec.onEventTime();
    Sketch early = fill(spec.allocateDirect(), START, 1, 3, 5, 6);
    Sketch late = fill(spec.allocateDirect(), START, 7, 8, 9);
    for (List<Sketch> hosts : List.of(List.of(early, late), List.of(late, early))) {
      Mergeable fleet = (Mergeable) spec.allocateDirect();
      hosts.forEach(fleet::merge);
      assertThat(count(fleet)).isEqualTo(5);
      assertThat(countsFrom(fleet, START + 9)).containsExactly(5L, 4L, 3L, 2L, 1L, 0L);
    }
    Mergeable live = (Mergeable) at(plainSpec.allocateDirect(), START + 9);
    live.merge(early);
    assertThat(countsFrom(live, START + 9)).containsExactly(2L, 1L, 0L, 0L, 0L, 0L);
  }

  @Test
  void eitherSpecOfAMapMayAskForEventTimeAndOpeningMustAgree() {
    SketchSpec<WindowedHyperLogLog> inner = WindowedHyperLogLog.spec(4, WINDOW, SLICES);
    assertThat(SketchMap.spec(inner.onEventTime(), 4))
        .isEqualTo(SketchMap.spec(inner, 4).onEventTime());
    ByteBuffer buffer = ByteBuffer.allocateDirect((int) inner.sizeInBytes());
    inner.onEventTime().format(buffer);
    assertThatThrownBy(() -> inner.attach(buffer)).hasMessageContaining("event-time true");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aUnionThatWouldBeFullIsRefusedAndMovesNoTime(boolean steady) {
    SketchSpec<WindowedBloomFilter> spec =
        (steady
                ? WindowedBloomFilter.steadySpec(4000, 0.01, WINDOW, SLICES)
                : WindowedBloomFilter.spec(4000, 0.01, WINDOW, SLICES))
            .onEventTime();
    WindowedBloomFilter fleet = spec.allocateDirect();
    fleet.merge(host(spec, 0, 500));
    fleet.merge(host(spec, 1, 500));
    byte[] before = fleet.toByteArray();
    assertThatThrownBy(() -> fleet.merge(host(spec, 2, 5000)))
        .isInstanceOf(SketchFullException.class);
    assertThat(fleet.toByteArray()).isEqualTo(before);
    assertThat(fleet.health()).isEqualTo(Health.OK);
  }

  /** Returns a filter with so many keys of its own in each of four seconds. */
  private static Sketch host(SketchSpec<WindowedBloomFilter> spec, int number, int keys) {
    Sketch host = spec.allocateDirect().allowingOverfill();
    for (int second = 0; second < SLICES; second++) {
      long first = (number * 10L + second) << 32;
      ((KeySink) at(host, START + number / 2 + second))
          .addAll(LongStream.range(first, first + keys).toArray());
    }
    return host;
  }
}
