package io.shmsketch.cli.kind;

import io.shmsketch.Key;
import io.shmsketch.KeyBatch;
import io.shmsketch.cli.input.Batch;
import io.shmsketch.keyed.SketchMap;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The records that an {@link Operation} is applied to, and its answer to each. */
public final class Rows {
  // The questions.
  KeyBatch keys = new KeyBatch();
  KeyBatch groups = keys;
  private KeyBatch values = keys;
  long[] weights = new long[1];
  double[] numbers = new double[1];
  int size;

  // The answers, of which an operation fills one array.
  final boolean[] flags;
  final long[] counts;
  final double[] scores;
  final byte[] @Nullable [] found;

  /** How many rows an operation had got through when it threw. */
  int done;

  /** How many keys a removal has had to leave in a counting filter. */
  long stuck;

  private final Key reusable = new Key();
  private ByteBuffer view = ByteBuffer.allocate(0);

  /** Is told of each group that an operation adds to a per-key sketch. */
  final Consumer<SketchMap<?>> afterNewGroup;

  public Rows(int capacity, Consumer<SketchMap<?>> afterNewGroup) {
    this.afterNewGroup = afterNewGroup;
    this.flags = new boolean[capacity];
    this.counts = new long[capacity];
    this.found = new byte[capacity][];
    this.scores = new double[capacity];
  }

  /** Becomes the records of a batch, none of which is applied yet. */
  public void load(Batch batch) {
    keys = batch.keys();
    groups = batch.groups();
    values = batch.values();
    weights = batch.weights();
    numbers = batch.numbers();
    size = batch.size();
    done = 0;
    stuck = 0;
  }

  /** Becomes one row of some others, with the answer of an empty sketch. */
  void loadRow(Rows source, int row) {
    keys.clear();
    if (row < source.keys.size()) { // a quantile sketch's rows have no keys
      keys.add(source.keys.array(), source.keys.offset(row), source.keys.length(row));
    }
    weights[0] = row < source.weights.length ? source.weights[row] : 0;
    numbers[0] = row < source.numbers.length ? source.numbers[row] : 0;
    size = 1;
    stuck = 0;
    flags[0] = false;
    counts[0] = 0;
    scores[0] = Double.NaN;
  }

  /** Gives the answer to this one row to the rows that it came from. */
  void answerRow(Rows source, int row) {
    source.flags[row] = flags[0];
    source.counts[row] = counts[0];
    source.scores[row] = scores[0];
    source.stuck += stuck;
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

  /** As {@link #key}, for the methods that take a {@link Key}. */
  Key asKey(int row) {
    return reusable.wrap(keys.array(), keys.offset(row), keys.length(row));
  }

  byte[] value(int row) {
    int from = values.offset(row);
    return Arrays.copyOfRange(values.array(), from, from + values.length(row));
  }

  /** Works on one row at a time, for a sketch that has no batch method for the job. */
  void forEach(IntConsumer action) {
    for (done = 0; done < size; done++) {
      action.accept(done);
    }
  }
}
