package io.shmsketch.cli.command.summarize;

/**
 * Sorts a byte at a time. In a short job, merely compiling the JDK's sort takes longer than this.
 */
final class RadixSort {
  private static final int VALUES = 1 << Byte.SIZE;

  private RadixSort() {}

  /** Puts a range in ascending order, as unsigned numbers. */
  static void unsigned(long[] numbers, int from, int to) {
    long varying = 0;
    for (int i = from; i < to; i++) {
      varying |= numbers[i] ^ numbers[from];
    }
    long[] spare = new long[varying == 0 ? 0 : to - from];
    for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
      if (byteOf(varying, shift) != 0) {
        sortBy(shift, numbers, from, to, spare);
      }
    }
  }

  /** Keeps the order of numbers in which this byte is the same. */
  private static void sortBy(int shift, long[] numbers, int from, int to, long[] sorted) {
    int[] next = new int[VALUES + 1];
    for (int i = from; i < to; i++) {
      next[byteOf(numbers[i], shift) + 1]++;
    }
    for (int value = 1; value < VALUES; value++) {
      next[value] += next[value - 1];
    }
    for (int i = from; i < to; i++) {
      sorted[next[byteOf(numbers[i], shift)]++] = numbers[i];
    }
    System.arraycopy(sorted, 0, numbers, from, sorted.length);
  }

  private static int byteOf(long number, int shift) {
    return (int) (number >>> shift) & (VALUES - 1);
  }
}
