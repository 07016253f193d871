package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.agrona.concurrent.EpochClock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Nothing that an operator does on the system clock takes a key from a replay of the past. */
class ReplayTest {
  private static final int KEYS = 50;
  private static final EpochClock REPLAY = () -> 1_000_000_000_000L;
  private static final Duration HOUR = Duration.ofHours(1);

  private static List<SketchSpec<?>> specs() {
    return Stream.concat(
            Samples.specs(4 * KEYS).stream(),
            Stream.of(
                ExactSet.spec(KEYS, HOUR),
                CounterMap.spec(KEYS, HOUR),
                SketchMap.spec(WindowedCountMinSketch.spec(0.1, 0.1, HOUR, 4), 4)))
        .filter(SketchSpec::hasTime)
        .flatMap(spec -> Stream.<SketchSpec<?>>of(spec, spec.onEventTime()))
        .toList();
  }

  @Test
  void everyTypeKeepsItsKeys(@TempDir Path directory) throws IOException {
    List<SketchSpec<?>> specs = specs();
    Path saved = directory.resolve("saved");
    try (SketchStore store = SketchStore.open(directory.resolve("live"))) {
      for (int i = 0; i < specs.size(); i++) {
        Samples.add(Samples.onClock(store.openOrCreate("s" + i, specs.get(i)), REPLAY), 0, KEYS);
      }
      try (ChildJvm operator = ChildJvm.start(Operator.class, directory.resolve("live"), saved)) {
        assertThat(operator.finish()).isEqualToIgnoringNewLines("done");
      }
      for (int i = 0; i < specs.size(); i++) {
        try (Sketch live = store.open("s" + i, Sketch.class);
            Sketch snapshot =
                SketchFile.at(saved.resolve("s" + i + ".sketch")).open(Sketch.class)) {
          for (Sketch plain : List.of(live, snapshot)) {
            Sketch replay = plain.spec().isOnEventTime() ? plain : Samples.onClock(plain, REPLAY);
            assertThat(Samples.holds(replay, KEYS)).as("%d: %s", i, plain).isTrue();
            assertThat(replay.health()).as("%d: %s", i, plain).isEqualTo(Health.OK);
          }
        }
      }
    }
  }

  @Test
  void theSketchesOfAMapShareOneEventTime(@TempDir Path directory) throws IOException {
    var spec = SketchMap.spec(WindowedCountMinSketch.spec(0.1, 0.1, HOUR, 4), 4).onEventTime();
    try (SketchStore store = SketchStore.open(directory)) {
      SketchMap<WindowedCountMinSketch> map = store.openOrCreate("map", spec);
      map.withClock(REPLAY).getOrCreate("quiet").add(1);
      WindowedCountMinSketch quiet = Objects.requireNonNull(map.get("quiet"));
      assertThat(quiet.total()).isOne();
      map.withClock(() -> REPLAY.time() + 2 * HOUR.toMillis()).getOrCreate("busy").add(1);
      assertThat(quiet.total()).isZero();

      store.open("map", Sketch.class).verify();
      SketchMap<WindowedCountMinSketch> copy =
          SketchMap.cast(
              Sketch.fromBytes(store.open("map", Sketch.class).toByteArray(), Sketch.class),
              WindowedCountMinSketch.class);
      copy.getOrCreate("quiet").add(2);
      assertThat(
              copy.getOrCreate("quiet")
                  .withClock(() -> REPLAY.time() + 3 * HOUR.toMillis())
                  .total())
          .isOne();
    }
  }

  static final class Operator {
    public static void main(String[] args) throws IOException {
      try (SketchStore store = SketchStore.open(Path.of(args[0]))) {
        for (String name : store.list()) {
          Sketch sketch = store.open(name, Sketch.class);
          Samples.holds(sketch, KEYS);
          sketch.health();
          sketch.statistics();
          sketch.verify();
          if (((Spec<?>) sketch.spec()).layout().withCapacity(KEYS).isPresent()) {
            store.resize(name, 8 * KEYS);
            store.compact(name);
          }
        }
        store.snapshotAll(Path.of(args[1]));
      }
      System.out.println("done");
    }
  }
}
