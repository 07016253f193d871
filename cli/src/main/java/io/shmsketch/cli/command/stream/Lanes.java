package io.shmsketch.cli.command.stream;

import io.shmsketch.KeyBatch;
import io.shmsketch.cli.input.KeyRanges;
import io.shmsketch.cli.input.Records;
import io.shmsketch.cli.input.Turns;
import io.shmsketch.cli.kind.Rows;
import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.text.Bytes;
import java.util.Arrays;

/**
 * Lets {@code dedup} add the keys of several blocks at once, and still print the first record of
 * each key.
 *
 * <p>Order matters only between equal keys. So a hash deals each block's keys into <em>lanes</em>,
 * and the blocks take turns lane by lane: while one thread adds the second lane of its block,
 * another adds the first lane of the next block. A record that has been added in this way is
 * <em>decided</em>, and only has to be printed when its block's turn comes.
 *
 * <p>This is only a head start. Whatever goes wrong here leaves records undecided, and they are
 * then applied in the ordinary way, which names the line and follows a replace. Until then, their
 * block keeps its turn in their lanes, so that no later record with the same key gets ahead.
 */
final class Lanes {
  /** There is a lane for each thread, since more would only add turns. */
  private static final int LANE_BITS = BatchLoop.THREADS > 2 ? 2 : 1;

  private static final int LANES = 1 << LANE_BITS;

  private static final byte UNDECIDED = 0;
  private static final byte REPEAT = 1;
  private static final byte NEW = 2;

  private final Turns[] turns = new Turns[LANES];
  private volatile boolean closed;

  Lanes() {
    Arrays.setAll(turns, lane -> new Turns());
  }

  /** Stops deciding records, because the command is failing. */
  void close() {
    closed = true;
  }

  /** One thread's way through the lanes, with the block that its records hold at the time. */
  final class Passage {
    private final Records records;
    private final KeyBatch keys = new KeyBatch();
    private final int[] indices; // of the records whose keys those are
    private final byte[] lanes;
    private final byte[] verdicts;
    private long block;
    private int passed;
    private int printed;
    private boolean tried;

    Passage(Records records, int capacity) {
      this.records = records;
      this.verdicts = new byte[capacity];
      this.lanes = new byte[capacity];
      this.indices = new int[capacity];
    }

    /** Starts a block, with every record undecided. It must {@link #leave} in its turn. */
    void enter(long number) {
      block = number;
      passed = 0;
      printed = 0;
      tried = false;
    }

    /** Decides as many records as it can, given the key of each. */
    void decide(KeyRanges all, Target target, Rows rows) {
      tried = true;
      Arrays.fill(verdicts, UNDECIDED);
      chooseLanes(all);
      for (; passed < LANES; passed++) {
        collect(passed, all);
        turns[passed].await(block);
        if (closed || !target.sketch().isLive() || !add(target, rows)) {
          return;
        }
        turns[passed].pass(block);
      }
    }

    private void chooseLanes(KeyRanges all) {
      for (int i = 0; i < all.size(); i++) {
        lanes[i] = (byte) (Bytes.hash(0, all.bytes(), all.start(i), all.end(i)) >>> -LANE_BITS);
      }
    }

    /** Gathers a lane's keys. Lanes are random, so the first loop does without a branch. */
    private void collect(int lane, KeyRanges all) {
      int count = 0;
      for (int i = 0; i < all.size(); i++) {
        indices[count] = i;
        count += ((lanes[i] ^ lane) - 1) >>> 31;
      }
      keys.clear();
      for (int row = 0; row < count; row++) {
        all.copy(indices[row], keys);
      }
    }

    private boolean add(Target target, Rows rows) {
      boolean whole = true;
      try {
        target.operation().apply(target.sketch(), keys, rows);
      } catch (RuntimeException metAgainLater) {
        whole = false;
      }
      for (int row = 0; row < rows.done(); row++) {
        verdicts[indices[row]] = rows.flag(row) ? NEW : REPEAT;
      }
      return whole;
    }

    /** Returns the first decided record from an index on, or the end of the block. */
    int nextDecided(int from) {
      int index = tried ? from : records.size();
      while (index < records.size() && verdicts[index] == UNDECIDED) {
        index++;
      }
      return index;
    }

    /** Prints the run of decided records that starts at an index, and returns its length. */
    int printRun(int from, Output out) {
      int index = from;
      while (tried && index < records.size() && verdicts[index] != UNDECIDED) {
        int first = index;
        do {
          index++;
        } while (index < records.size() && verdicts[index] == verdicts[first]);
        if (verdicts[first] == NEW) {
          records.print(first, index, out);
        }
      }
      printed = index;
      return index - from;
    }

    /** Prints the decided records that a failure has left, and returns how many there were. */
    int printRest(Output out) {
      int count = 0;
      while (nextDecided(printed) < records.size()) {
        count += printRun(nextDecided(printed), out);
      }
      return count;
    }

    /** Gives up the turns that the block has kept. Every block before it has left. */
    void leave() {
      for (; passed < LANES; passed++) {
        turns[passed].pass(block);
      }
    }
  }
}
