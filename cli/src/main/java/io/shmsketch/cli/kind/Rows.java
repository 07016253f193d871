package io.shmsketch.cli.kind;

import io.shmsketch.KeyBatch;
import io.shmsketch.cli.input.Batch;
import java.nio.ByteBuffer;
import java.util.function.IntConsumer;

/** The records that an {@link Operation} is applied to, and its answer to each. */
public final class Rows {
  // The questions.
  KeyBatch keys = new KeyBatch();
  KeyBatch groups = keys;
  long[] weights = new long[1];
  double[] numbers = new double[1];
  int size;

  // The answers, of which an operation fills one array.
  final boolean[] flags;
  final long[] counts;
  final double[] scores;

  /** How many rows an operation had got through when it threw. */
  int done;

  /** How many keys a removal has had to leave in a counting filter. */
  long stuck;

  private ByteBuffer view = ByteBuffer.allocate(0);

  Rows(Operation.Answer answer, int capacity) {
    this.flags = new boolean[answer == Operation.Answer.FLAG ? capacity : 0];
    this.counts = new long[answer == Operation.Answer.COUNT ? capacity : 0];
    this.scores = new double[answer == Operation.Answer.SCORE ? capacity : 0];
  }

  void load(Batch batch) {
    keys = batch.keys();
    groups = batch.groups();
    weights = batch.weights();
    numbers = batch.numbers();
    size = batch.size();
    done = 0;
    stuck = 0;
  }

  /** Returns how many rows were applied, which is all unless the operation threw. */
  public int done() {
    return done;
  }

  public long stuck() {
    return stuck;
  }

  public boolean flag(int row) {
    return flags[row];
  }

  /** Returns a key, in a buffer that is valid until the next is asked for. */
  ByteBuffer key(int row) {
    if (view.array() != keys.array()) {
      view = ByteBuffer.wrap(keys.array());
    }
    return view.limit(keys.offset(row) + keys.length(row)).position(keys.offset(row));
  }

  /** Works on one row at a time, for a sketch that has no batch method for the job. */
  void forEach(IntConsumer action) {
    for (done = 0; done < size; done++) {
      action.accept(done);
    }
  }
}
