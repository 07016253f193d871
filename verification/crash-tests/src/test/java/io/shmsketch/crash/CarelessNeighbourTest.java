package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Another process that has a wrong clock, and overfills a filter, must cause no wrong answer. */
class CarelessNeighbourTest {
  private static final SketchSpec<WindowedBloomFilter> SPEC =
      WindowedBloomFilter.spec(1000, 0.01, Duration.ofHours(1), 4);

  @Test
  void theWindowSurvivesAndItsFullnessIsNoticed(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("seen");
    try (WindowedBloomFilter seen = SketchFile.at(file).openOrCreate(SPEC)) {
      seen.add(-1);
      try (ChildJvm neighbour = ChildJvm.start(List.of(), Neighbour.class, file)) {
        assertThat(neighbour.finish()).contains("ahead of the system clock");
      }
      assertThat(seen.mightContain(-1)).isTrue();
      assertThatThrownBy(() -> seen.add(-2)).isInstanceOf(SketchFullException.class);
    }
  }

  static final class Neighbour {
    public static void main(String[] args) throws IOException {
      try (WindowedBloomFilter seen = SketchFile.at(Path.of(args[0])).openOrCreate(SPEC)) {
        seen.allowingOverfill().addAll(LongStream.range(0, 5000).toArray());
        long tomorrow = System.currentTimeMillis() + Duration.ofDays(1).toMillis();
        System.out.println(seen.withClock(() -> tomorrow).mightContain(-1));
      } catch (IllegalStateException refused) {
        System.out.println(refused.getMessage());
      }
    }
  }
}
