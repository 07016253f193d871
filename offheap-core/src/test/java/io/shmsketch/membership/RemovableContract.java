package io.shmsketch.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Sketch;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.Race;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What every filter that can delete promises. */
abstract class RemovableContract<T extends RemovableFilter> extends FilterContract<T> {
  @Test
  void removingEveryKeyLeavesItEmpty() {
    T filter = spec().allocateDirect();
    long[] keys = LongStream.range(0, 3000).toArray();
    filter.addAll(keys);
    filter.add(7);
    assertThat(filter.approximateCount(7)).isEqualTo(2);
    assertThat(filter.removeAll(keys)).isEqualTo(keys.length);
    assertThat(filter.mightContain(7)).isTrue();
    assertThat(filter.remove(7)).isTrue();
    assertThat(filter.approximateCount(7)).isZero();
    assertThat(filter.statistics().fill()).isZero();
  }

  @Test
  void removingAnAbsentKeyChangesNothing() {
    T filter = spec().allocateDirect();
    filter.addAll(LongStream.range(0, 4000).toArray());
    byte[] before = filter.toByteArray();
    assertThat(
            LongStream.range(-5000, 0)
                .filter(key -> !filter.mightContain(key))
                .filter(filter::remove))
        .isEmpty();
    assertThat(filter.toByteArray()).isEqualTo(before);
  }

  @Test
  void churnHidesNoPinnedKeyFromReadersOrCopies() {
    T filter = spec().allocateDirect();
    long[] pinned = LongStream.range(0, 4900).toArray();
    filter.addAll(pinned);
    AtomicBoolean done = new AtomicBoolean();
    Race.run(
        3,
        thread -> {
          if (thread > 0) {
            for (long key = (long) thread << 40; !done.get(); key += 100) {
              long[] passing = LongStream.range(key, key + 100).toArray();
              filter.addAll(passing);
              assertThat(filter.removeAll(passing)).isEqualTo(passing.length);
            }
            return;
          }
          try {
            for (int round = 0; round < Effort.of(60, 1500); round++) {
              RemovableFilter copy = Sketch.fromBytes(filter.toByteArray(), RemovableFilter.class);
              assertThat(Arrays.stream(pinned).allMatch(filter::mightContain)).isTrue();
              boolean[] found = new boolean[pinned.length];
              filter.mightContainEach(pinned, found);
              assertThat(found).doesNotContain(false);
              assertThat(copy.removeAll(pinned)).isEqualTo(pinned.length);
            }
          } finally {
            done.set(true);
          }
        });
    assertThat(filter.removeAll(pinned)).isEqualTo(pinned.length);
    assertThat(filter.statistics().fill()).isZero();
  }
}
