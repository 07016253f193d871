package io.shmsketch.keyed;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Sketch;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.quantile.WindowedQuantileSketch;
import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.api.Test;

/** Exports by release 2 of maps whose inner layout has changed too. Key k has a count of k. */
class OldMapsTest {
  private static final long WRITTEN_MILLIS = 1_700_000_000_000L;

  private static <T extends Sketch> SketchMap<T> read(String name, Class<T> inner)
      throws IOException {
    try (InputStream in =
        OldMapsTest.class.getResourceAsStream("release-2-map-of-" + name + ".sketch")) {
      return SketchMap.cast(Sketch.readFrom(in, Sketch.class), inner)
          .withClock(() -> WRITTEN_MILLIS + 1000);
    }
  }

  @Test
  void countersKeepTheirCountsAndDeadlines() throws IOException {
    SketchMap<CounterMap> map = read("counters", CounterMap.class);
    for (long key = 1; key <= 2; key++) {
      assertThat(map.get(key).get(7)).isEqualTo(key);
      assertThat(map.get(key).millisToLive(7)).isEqualTo(3_599_000);
    }
    map.verify();
  }

  @Test
  void quantilesKeepTheirValuesAndGainACounter() throws IOException {
    SketchMap<WindowedQuantileSketch> map = read("quantiles", WindowedQuantileSketch.class);
    for (long key = 1; key <= 2; key++) {
      map.get(key).record(0.5);
      assertThat(map.get(key).sum()).isEqualTo(4.0 * key);
      assertThat(map.get(key).countUnderRange()).isOne();
    }
  }
}
