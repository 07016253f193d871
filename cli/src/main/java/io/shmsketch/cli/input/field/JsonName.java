package io.shmsketch.cli.input.field;

import io.shmsketch.cli.text.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * A member's name as it was written, from its quote to its colon. The next line mostly has the same
 * name at the same place, and then two comparisons stand in for scanning it and looking it up.
 */
final class JsonName {
  int length = Integer.MAX_VALUE;
  @Nullable JsonStep step;
  private @Nullable JsonStep parent;
  private long first;
  private long second;
  private long firstMask;
  private long secondMask;

  @SuppressWarnings("ReferenceEquality")
  boolean isAt(byte[] line, int at, @Nullable JsonStep in) {
    return length <= 2 * Long.BYTES
        && in == parent
        && ((Bytes.word(line, at) ^ first) & firstMask) == 0
        && ((Bytes.word(line, at + Long.BYTES) ^ second) & secondMask) == 0;
  }

  void set(byte[] line, int at, int count, @Nullable JsonStep in, @Nullable JsonStep to) {
    length = count;
    parent = in;
    step = to;
    first = Bytes.word(line, at);
    second = Bytes.word(line, at + Long.BYTES);
    firstMask = count >= Long.BYTES ? -1 : -1L >>> -(Byte.SIZE * count);
    secondMask = count <= Long.BYTES ? 0 : -1L >>> -(Byte.SIZE * count);
  }
}
