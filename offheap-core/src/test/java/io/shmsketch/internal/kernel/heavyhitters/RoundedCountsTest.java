package io.shmsketch.internal.kernel.heavyhitters;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoundedCountsTest {
  @ParameterizedTest
  @ValueSource(ints = {32, 46})
  void aCountIsRoundedUpByLittleAndKeepsItsOrder(int bits) {
    SplittableRandom random = new SplittableRandom(bits);
    long[] counts =
        LongStream.range(0, Long.SIZE - 1)
            .flatMap(
                shift ->
                    LongStream.of(
                        1L << shift,
                        (1L << shift) + 1,
                        Long.MAX_VALUE >> shift,
                        random.nextLong(1L << shift)))
            .sorted()
            .toArray();
    long last = 0;
    for (long count : counts) {
      long code = RoundedCounts.encode(count, bits);
      long kept = RoundedCounts.decode(code, bits);
      assertThat(code)
          .isBetween(last, (1L << bits) - 1)
          .isEqualTo(RoundedCounts.encode(kept, bits));
      assertThat(kept - count).isBetween(0L, count < 1L << (bits - 5) ? 0 : count >> (bits - 6));
      last = code;
    }
  }
}
