package io.shmsketch.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CuckooFilterTest extends RemovableContract<CuckooFilter> {
  @Override
  protected SketchSpec<CuckooFilter> spec() {
    return CuckooFilter.spec(5000);
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(ints = {100_000, 1_234_567})
  void aLargeFilterHoldsItsCapacityInItsSpaceAtItsRate(int capacity) {
    SketchSpec<CuckooFilter> spec = CuckooFilter.spec(capacity);
    assertThat(spec.sizeInBytes() * 8.0 / capacity).isLessThan(17.5);
    CuckooFilter filter = spec.allocateDirect();
    filter.addAll(LongStream.range(0, capacity).toArray());
    assertThat(LongStream.range(0, capacity).allMatch(filter::mightContain)).isTrue();
    assertThat(measuredRate(filter, 20_000_000)).isBetween(0.0001, 0.000125);
    assertThat(filter.statistics().count()).isEqualTo(capacity);
    assertThat(filter.health()).isEqualTo(Health.OK);
  }

  @Test
  void smallFiltersHoldTheirCapacity() {
    SplittableRandom random = new SplittableRandom(1);
    for (int run = 0; run < 10_000; run++) {
      int capacity = 1 + run % 1000;
      CuckooFilter filter = CuckooFilter.spec(capacity).allocateDirect();
      filter.addAll(random.longs(capacity).toArray());
      assertThat(filter.statistics().count()).isEqualTo(capacity);
    }
  }

  @Test
  void aFullFilterRefusesAndLosesNothing() throws IOException {
    CuckooFilter filter = spec().allocateDirect();
    long[] keys = LongStream.range(0, 7000).toArray();
    List<Long> held = new ArrayList<>();
    for (int next = 0; next < keys.length; next++) {
      int from = next;
      try {
        filter.addAll(keys, from, keys.length - from);
        next = keys.length;
      } catch (SketchFullException e) {
        next += e.applied();
      }
      Arrays.stream(keys, from, next).forEach(held::add);
    }
    assertThat(held).hasSizeBetween(5400, 5620).allMatch(filter::mightContain);
    assertThat(filter.statistics().count()).isEqualTo(held.size());
    assertThat(filter.health().status()).isEqualTo(Health.Status.WARNING);
    assertThat(held)
        .allMatch(Sketch.fromBytes(filter.toByteArray(), CuckooFilter.class)::mightContain);
  }

  @Test
  void tooManyCopiesIsNotFull() {
    CuckooFilter filter = spec().allocateDirect();
    filter.addAll(new long[8]);
    assertThatThrownBy(() -> filter.add(0)).isInstanceOf(TooManyCopiesException.class);
    filter.add(1);
    assertThat(filter.statistics().count()).isEqualTo(9);
  }
}
