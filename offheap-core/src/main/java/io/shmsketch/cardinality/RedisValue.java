package io.shmsketch.cardinality;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.kernel.hll.Registers;
import java.util.Arrays;

/**
 * Reads and writes the string in which Redis keeps a HyperLogLog. Redis picks a register by the low
 * bits of a hash and this library by the high bits, so the bits of each register's index are
 * reversed on the way in and out.
 */
final class RedisValue {
  static final int PRECISION = 14;

  private static final int REGISTERS = 1 << PRECISION;
  private static final int REGISTER_BITS = 6;
  private static final byte[] MAGIC = "HYLL".getBytes(US_ASCII);
  private static final int ENCODING_OFFSET = 4;
  private static final int HEADER_BYTES = 16;
  private static final int DENSE_BYTES = HEADER_BYTES + REGISTERS * REGISTER_BITS / Byte.SIZE;

  private RedisValue() {}

  static byte[] encode(byte[] registers) {
    byte[] value = Arrays.copyOf(MAGIC, DENSE_BYTES);
    value[HEADER_BYTES - 1] = (byte) 0x80; // the cached count is stale
    for (int bit = 0; bit < REGISTERS * REGISTER_BITS; bit++) {
      int set = (registers[reversed(bit / REGISTER_BITS)] >> (bit % REGISTER_BITS)) & 1;
      value[HEADER_BYTES + bit / Byte.SIZE] |= (byte) (set << (bit % Byte.SIZE));
    }
    return value;
  }

  static byte[] decode(byte[] value) throws SketchFormatException {
    if (value.length < HEADER_BYTES
        || !Arrays.equals(value, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
      throw invalid("it does not start with a HYLL header");
    }
    byte[] registers = new byte[REGISTERS];
    int end =
        switch (value[ENCODING_OFFSET]) {
          case 0 -> decodeDense(value, registers);
          case 1 -> decodeSparse(value, registers);
          default -> throw invalid("unknown encoding " + value[ENCODING_OFFSET]);
        };
    boolean savedByRedisCli = end == value.length - 1 && value[end] == '\n';
    if (end != value.length && !savedByRedisCli) {
      throw invalid("there are bytes after its last register");
    }
    return registers;
  }

  private static int decodeDense(byte[] value, byte[] registers) throws SketchFormatException {
    if (value.length < DENSE_BYTES) {
      throw invalid("it is truncated");
    }
    for (int bit = 0; bit < REGISTERS * REGISTER_BITS; bit++) {
      int set = (value[HEADER_BYTES + bit / Byte.SIZE] >> (bit % Byte.SIZE)) & 1;
      registers[reversed(bit / REGISTER_BITS)] |= (byte) (set << (bit % REGISTER_BITS));
    }
    for (byte rank : registers) {
      if (rank > Registers.maxRank(PRECISION)) {
        throw invalid("a register holds " + rank);
      }
    }
    return DENSE_BYTES;
  }

  /** Runs: 00xxxxxx and 01xxxxxx yyyyyyyy of zeros, and 1vvvvvxx of a value. All are less one. */
  private static int decodeSparse(byte[] value, byte[] registers) throws SketchFormatException {
    int at = HEADER_BYTES;
    for (int register = 0; register < REGISTERS; ) {
      int code = unsigned(value, at++);
      int rank = code >= 0x80 ? ((code >> 2) & 0x1F) + 1 : 0;
      int run = code >= 0x80 ? code & 0x3 : code & 0x3F;
      if (code >> 6 == 1) {
        run = (run << Byte.SIZE) | unsigned(value, at++);
      }
      if (register + run >= REGISTERS) {
        throw invalid("its runs pass the last register");
      }
      for (int i = 0; i <= run; i++) {
        registers[reversed(register++)] = (byte) rank;
      }
    }
    return at;
  }

  private static int unsigned(byte[] value, int at) throws SketchFormatException {
    if (at >= value.length) {
      throw invalid("it is truncated");
    }
    return value[at] & 0xFF;
  }

  private static int reversed(int index) {
    return Integer.reverse(index) >>> -PRECISION;
  }

  private static SketchFormatException invalid(String cause) {
    return new SketchFormatException("not a Redis HyperLogLog value: " + cause);
  }
}
