package io.shmsketch.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.SketchSpec;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The contract of a filter, for a growing one whose layers hold fingerprints. */
class GrowingFingerprintsTest extends FilterContract<GrowingBloomFilter> {
  @Override
  protected SketchSpec<GrowingBloomFilter> spec() {
    return GrowingBloomFilter.spec(5000, 1e-9);
  }

  @Override
  protected boolean fitsFixedBuffer() {
    return false;
  }

  /**
   * A large layer takes a group's keys before the top is read again. The writer is stopped as it
   * maps that layer, while a rival fills it and wins one of the keys in the next.
   */
  @Test
  void aGroupThatIsOvertakenByGrowthLeavesNoSecondWinner() throws IOException {
    long capacity = 1 << 15;
    SharedLayers shared = new SharedLayers(GrowingBloomFilter.spec(capacity, 1e-9));
    GrowingBloomFilter stopped = shared.open();
    shared.rival.addAll(LongStream.range(0, 2 * capacity).toArray());
    shared.atNextMapping(
        () -> {
          shared.rival.addAll(LongStream.range(2 * capacity, 6 * capacity).toArray());
          assertThat(shared.rival.layerCount()).isEqualTo(3);
          assertThat(shared.rival.add(-2)).isTrue();
          shared.forgetCount(1); // as if the writer had read it before it was stopped
        });
    boolean[] answers = new boolean[4];
    stopped.addEach(new long[] {-1, -2, -1, 5}, answers);
    assertThat(answers).containsExactly(true, false, false, false);
  }

  @Test
  void aGroupGoesOnInTheNextLayerWhenALargeOneHasNoFreeSlot() throws IOException {
    SharedLayers shared = new SharedLayers(GrowingBloomFilter.spec(1 << 17, 1e-9));
    long[] keys = new long[1000];
    boolean[] answers = new boolean[keys.length];
    for (int first = 0; first < 200_000; first += keys.length) {
      shared.forgetCount(0);
      int from = first;
      Arrays.setAll(keys, i -> from + i);
      shared.rival.addEach(keys, answers);
      assertThat(answers).doesNotContain(false);
    }
    assertThat(shared.rival.layerCount()).isEqualTo(2);
    assertThat(LongStream.range(0, 200_000).allMatch(shared.rival::mightContain)).isTrue();
  }
}
