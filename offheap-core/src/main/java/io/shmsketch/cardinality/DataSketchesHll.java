package io.shmsketch.cardinality;

import static io.shmsketch.cardinality.DataSketchesBytes.COMPACT_FLAG;
import static io.shmsketch.cardinality.DataSketchesBytes.EMPTY_FLAG;
import static io.shmsketch.cardinality.DataSketchesBytes.FIRST_WORD_BYTES;
import static io.shmsketch.cardinality.DataSketchesBytes.HLL_FAMILY;
import static io.shmsketch.cardinality.DataSketchesBytes.LOG_TABLE_SIZE_OFFSET;
import static io.shmsketch.cardinality.DataSketchesBytes.PREAMBLE_SIZE_OFFSET;
import static io.shmsketch.cardinality.DataSketchesBytes.VERSION_OFFSET;

import io.shmsketch.SketchFormatException;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.internal.kernel.hll.Registers;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/**
 * Reads and writes the bytes of a DataSketches HyperLogLog. A small one is a list or a hash set of
 * <em>coupons</em>, which are 26 bits of a register's index under 6 bits of rank. A larger one is
 * an array of registers with 4, 6 or 8 bits each. Each of these has a compact and an updatable
 * form.
 *
 * <p>DataSketches picks a register by the low bits of a hash and this library by the high bits, so
 * the bits of each register's index are reversed on the way in and out.
 */
final class DataSketchesHll {
  /** The precision that DataSketches and Spark use unless they are told otherwise. */
  static final int DEFAULT_PRECISION = 12;

  private static final int MAX_PRECISION = 21;
  private static final int VERSION = 1;

  /** Says that the running estimate, which depends on the order of the keys, is not there. */
  private static final int OUT_OF_ORDER_FLAG = 16;

  /** Says that a union has not yet brought the sums up to date with the registers. */
  private static final int STALE_SUMS_FLAG = 32;

  private static final int PRECISION_OFFSET = 3;
  private static final int LIST_COUNT_OFFSET = 6;
  private static final int LEAST_RANK_OFFSET = 6;
  private static final int MODE_OFFSET = 7;
  private static final int SET_COUNT_OFFSET = 8;
  private static final int SET_OFFSET = 12;
  private static final int LOW_RANKS_SUM_OFFSET = 16;
  private static final int HIGH_RANKS_SUM_OFFSET = 24;
  private static final int AT_LEAST_RANK_OFFSET = 32;
  private static final int EXCEPTION_COUNT_OFFSET = 36;
  private static final int ARRAY_OFFSET = 40;

  // The mode byte has one of these in its lowest two bits, and a width in the next two.
  private static final int LIST = 0;
  private static final int SET = 1;
  private static final int ARRAY = 2;
  private static final int FOUR_BITS = 0;
  private static final int SIX_BITS = 1;
  private static final int EIGHT_BITS = 2;

  private static final int LOG_LIST_SIZE = 3;
  private static final int COUPON_INDEX_BITS = 26;
  private static final int FIRST_HIGH_RANK = 32;
  private static final int MAX_RANK = 63;

  /** A 4-bit register with this value has its rank in a coupon after the array. */
  private static final int EXCEPTION = 15;

  private final DataSketchesBytes in;
  private final int precision;
  private final byte[] registers;

  private DataSketchesHll(DataSketchesBytes in, int precision) {
    this.in = in;
    this.precision = precision;
    this.registers = new byte[1 << precision];
  }

  /** Writes an array of 8-bit registers, or an empty list if they are all 0. */
  static byte[] encode(byte[] registers, int precision) {
    int zeros = (int) IntStream.range(0, registers.length).filter(i -> registers[i] == 0).count();
    if (zeros == registers.length) {
      byte[] list = new byte[FIRST_WORD_BYTES];
      start(list, FIRST_WORD_BYTES, LIST, EMPTY_FLAG | COMPACT_FLAG, precision)
          .put(LOG_TABLE_SIZE_OFFSET, (byte) LOG_LIST_SIZE);
      return list;
    }
    byte[] array = new byte[ARRAY_OFFSET + registers.length];
    ByteBuffer out = start(array, ARRAY_OFFSET, ARRAY, OUT_OF_ORDER_FLAG, precision);
    out.putDouble(LOW_RANKS_SUM_OFFSET, sumOfPowers(registers, 0, FIRST_HIGH_RANK));
    out.putDouble(HIGH_RANKS_SUM_OFFSET, sumOfPowers(registers, FIRST_HIGH_RANK, MAX_RANK + 1));
    out.putInt(AT_LEAST_RANK_OFFSET, zeros);
    for (int index = 0; index < registers.length; index++) {
      out.put(ARRAY_OFFSET + index, registers[reversed(index, precision)]);
    }
    return array;
  }

  private static ByteBuffer start(byte[] zeros, int preamble, int mode, int flags, int precision) {
    return DataSketchesBytes.start(zeros, preamble / Integer.BYTES, VERSION, HLL_FAMILY, flags)
        .put(PRECISION_OFFSET, (byte) precision)
        .put(MODE_OFFSET, (byte) (EIGHT_BITS << 2 | mode));
  }

  /** Returns the registers that a sketch of this precision would have for the same keys. */
  static byte[] decode(byte[] bytes, int precision) throws SketchFormatException {
    DataSketchesBytes in = new DataSketchesBytes(bytes, "HyperLogLog");
    in.family(HLL_FAMILY, HLL_FAMILY);
    int version = in.unsigned(VERSION_OFFSET);
    in.require(version == VERSION, "its serial version is " + version + ", and only 1 is read");
    int theirs = in.unsigned(PRECISION_OFFSET);
    in.require(
        theirs >= Registers.MIN_PRECISION && theirs <= MAX_PRECISION,
        "it has the impossible precision " + theirs);
    DataSketchesHll decoder = new DataSketchesHll(in, precision);
    decoder.read(theirs);
    // Coupons would fit any precision, but then a job would start to fail once its data had grown.
    if (theirs < precision) {
      throw new SpecMismatchException(
          "cannot merge a DataSketches HyperLogLog with precision (lgK) %d into one with %d; create this one with precision %d"
              .formatted(theirs, precision, theirs));
    }
    return decoder.registers;
  }

  private void read(int theirPrecision) throws SketchFormatException {
    int mode = in.unsigned(MODE_OFFSET) & 3;
    int width = in.unsigned(MODE_OFFSET) >> 2;
    int preamble = mode == LIST ? FIRST_WORD_BYTES : mode == SET ? SET_OFFSET : ARRAY_OFFSET;
    in.require(
        mode <= ARRAY
            && width <= EIGHT_BITS
            && in.unsigned(PREAMBLE_SIZE_OFFSET) * Integer.BYTES == preamble,
        "its mode does not fit its preamble");
    in.requireAtLeast(preamble);
    if (mode == ARRAY) {
      readArray(1 << theirPrecision, width);
    } else {
      readCoupons(
          preamble,
          mode == LIST ? in.unsigned(LIST_COUNT_OFFSET) : in.buffer().getInt(SET_COUNT_OFFSET));
    }
  }

  private void readCoupons(int start, int count) throws SketchFormatException {
    int[] coupons = coupons(start, count);
    in.require(
        coupons.length == count, "it does not have the number of coupons that its preamble says");
    for (int coupon : coupons) {
      in.require(coupon >>> COUPON_INDEX_BITS != 0, "a coupon has no rank");
      raise(coupon, coupon >>> COUPON_INDEX_BITS);
    }
  }

  /** Returns the coupons that end the bytes. An updatable form has zeros among them. */
  private int[] coupons(int start, int count) throws SketchFormatException {
    long slots =
        in.hasFlag(COMPACT_FLAG)
            ? Integer.toUnsignedLong(count)
            : 1L << Math.min(in.unsigned(LOG_TABLE_SIZE_OFFSET), Integer.SIZE);
    in.requireLength(start + slots * Integer.BYTES);
    return IntStream.range(0, (int) slots)
        .map(slot -> in.buffer().getInt(start + slot * Integer.BYTES))
        .filter(coupon -> coupon != 0)
        .toArray();
  }

  private void readArray(int count, int width) throws SketchFormatException {
    byte[] ranks =
        switch (width) {
          case FOUR_BITS -> fourBitRanks(count);
          case SIX_BITS -> sixBitRanks(count);
          default -> eightBitRanks(count);
        };
    for (int index = 0; index < count; index++) {
      in.require(ranks[index] >= 0 && ranks[index] <= MAX_RANK, "a register is impossibly high");
      raise(index, ranks[index]);
    }
    // The format has no checksum, but this sum shows nearly any change to a register.
    double stored =
        in.buffer().getDouble(LOW_RANKS_SUM_OFFSET) + in.buffer().getDouble(HIGH_RANKS_SUM_OFFSET);
    in.require(
        in.hasFlag(STALE_SUMS_FLAG)
            || Math.abs(stored - sumOfPowers(ranks, 0, MAX_RANK + 1)) <= 1e-12 * count,
        "its registers do not add up to the sum in its preamble");
  }

  private byte[] eightBitRanks(int count) throws SketchFormatException {
    in.requireLength(ARRAY_OFFSET + count);
    byte[] ranks = new byte[count];
    in.buffer().get(ARRAY_OFFSET, ranks);
    return ranks;
  }

  /** One spare byte follows, so that every register can be read as part of two bytes. */
  private byte[] sixBitRanks(int count) throws SketchFormatException {
    in.requireLength(ARRAY_OFFSET + count * 6L / Byte.SIZE + 1);
    byte[] ranks = new byte[count];
    for (int index = 0, bit = 0; index < count; index++, bit += 6) {
      int pair = in.buffer().getChar(ARRAY_OFFSET + bit / Byte.SIZE);
      ranks[index] = (byte) (pair >> (bit % Byte.SIZE) & MAX_RANK);
    }
    return ranks;
  }

  /** Four bits say how far a register is above the least rank. */
  private byte[] fourBitRanks(int count) throws SketchFormatException {
    int end = ARRAY_OFFSET + count / 2;
    in.requireAtLeast(end);
    byte[] ranks = new byte[count];
    for (int coupon : exceptions(end)) {
      ranks[coupon & (count - 1)] = (byte) (coupon >>> COUPON_INDEX_BITS);
    }
    int least = in.unsigned(LEAST_RANK_OFFSET);
    in.require(least <= MAX_RANK, "its least rank is impossibly high");
    for (int index = 0; index < count; index++) {
      int above = in.unsigned(ARRAY_OFFSET + index / 2) >> (index % 2 * 4) & EXCEPTION;
      if (above == EXCEPTION) {
        in.require(ranks[index] >= least + EXCEPTION, "the rank of a register is missing");
      } else {
        ranks[index] = (byte) (least + above);
      }
    }
    return ranks;
  }

  private int[] exceptions(int start) throws SketchFormatException {
    int count = in.buffer().getInt(EXCEPTION_COUNT_OFFSET);
    if (count != 0 || in.hasFlag(COMPACT_FLAG)) {
      return coupons(start, count);
    }
    // An updatable sketch has room for exceptions even before it says how much.
    int room = in.length() - start;
    in.require(
        room % Integer.BYTES == 0 && Integer.bitCount(room) <= 1,
        "it is truncated, or has bytes after its end");
    return new int[0];
  }

  /** At a lower precision a register keeps its rank, and only drops the high bits of its index. */
  private void raise(int theirIndex, int rank) {
    int index = reversed(theirIndex, precision);
    int possible = Math.min(rank, Registers.maxRank(precision));
    registers[index] = (byte) Math.max(registers[index], possible);
  }

  /** Returns the sum of 2^-rank, over the ranks from one up to another. */
  private static double sumOfPowers(byte[] ranks, int from, int to) {
    double sum = 0;
    for (byte rank : ranks) {
      sum += rank >= from && rank < to ? Math.scalb(1.0, -rank) : 0;
    }
    return sum;
  }

  private static int reversed(int index, int precision) {
    return Integer.reverse(index) >>> -precision;
  }
}
