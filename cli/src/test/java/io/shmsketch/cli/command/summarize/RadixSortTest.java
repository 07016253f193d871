package io.shmsketch.cli.command.summarize;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class RadixSortTest {
  /** A mask chooses the bytes that vary. Negative numbers belong after all others. */
  @Test
  void itSortsJustItsRangeAsUnsignedNumbers() {
    SplittableRandom random = new SplittableRandom(1);
    for (long mask : new long[] {0, 0xFF, 0x8000_00FF_0000_0100L, -1}) {
      for (int length : new int[] {0, 1, 2, 600}) {
        long[] numbers = random.longs(length + 2).map(number -> number | ~mask).toArray();
        Long[] expected = Arrays.stream(numbers).boxed().toArray(Long[]::new);
        Arrays.sort(expected, 1, 1 + length, Long::compareUnsigned);
        RadixSort.unsigned(numbers, 1, 1 + length);
        assertThat(numbers).containsExactly(expected);
      }
    }
  }
}
