package io.shmsketch.cli.input.field;

import java.util.Arrays;

/**
 * Fields that are usually ranges of their record, and now and then have escapes to undo. All slots
 * lie in one array, so for such a record every slot is written out anew.
 */
abstract class RewrittenFields extends Fields {
  private byte[] scratch = new byte[256];
  private int filled;

  RewrittenFields(int slots) {
    super(slots);
  }

  /** Gives the value of a slot to {@link #append}, given the slot's range of the record. */
  abstract void rewrite(int slot, byte[] record, int from, int to);

  /** Makes each slot what {@link #rewrite} gives for it. */
  final void rewriteAll(byte[] record) {
    filled = 0;
    for (int slot = 0; slot < starts.length; slot++) {
      int start = filled;
      rewrite(slot, record, starts[slot], ends[slot]);
      starts[slot] = start;
      ends[slot] = filled;
    }
    bytes = scratch;
  }

  final void append(byte[] source, int from, int to) {
    makeRoom(to - from);
    System.arraycopy(source, from, scratch, filled, to - from);
    filled += to - from;
  }

  final void append(int value) {
    makeRoom(1);
    scratch[filled++] = (byte) value;
  }

  private void makeRoom(int count) {
    if (filled + count > scratch.length) {
      scratch = Arrays.copyOf(scratch, 2 * (filled + count));
    }
  }
}
