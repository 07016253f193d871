package io.shmsketch.crash;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** What workers do to one structure, and what must hold afterwards. */
abstract class Workload<T extends Sketch> {
  /** No run makes more steps than this, over all lanes. */
  static final int MAX_STEPS = 1_000_000;

  static final Duration SLICE = Duration.ofSeconds(1);
  static final int SLICES = FaultRun.MAX_FAULTS + 1;
  static final Duration WINDOW = SLICE.multipliedBy(SLICES);

  final String name;
  private final Supplier<SketchSpec<T>> spec; // lazy, so that a worker sizes only its own

  Workload(String name, Supplier<SketchSpec<T>> spec) {
    this.name = name;
    this.spec = spec;
  }

  /** Returns further workloads for the same type, such as one with other parameters. */
  List<Workload<?>> variants() {
    return List.of();
  }

  /** Runs once, more than a window before the first step. */
  void prepare(T sketch) {}

  /** Makes the update for a key of the ledger. It may also check an invariant. */
  abstract void step(T sketch, long key);

  /**
   * Returns whether a reader sees an acknowledged step, while writers go on.
   *
   * @param missing the most earlier steps of its lane that kills can have cut short
   */
  abstract boolean shows(T sketch, long key, int missing);

  /** Checks the sketch against the ledger, while every writer is idle, stopped or dead. */
  abstract void check(T sketch, Ledger ledger);

  /** Checks, through a read-only handle, what holds even while a writer is frozen in a step. */
  void probe(T sketch) {}

  final void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(name + ": " + otherwise);
    }
  }

  final Bound<T> open(SketchStore store, Writers writers, Ledger ledger) throws IOException {
    T sketch = store.openOrCreate(name, writers.applyTo(spec.get()));
    return new Bound<>(this, Samples.onClock(sketch, ledger::time));
  }

  /** A workload with its sketch. */
  record Bound<T extends Sketch>(Workload<T> workload, T sketch) {
    void prepare() {
      workload.prepare(sketch);
    }

    void step(long key) {
      workload.step(sketch, key);
    }

    void requireShown(long key, Ledger ledger) {
      workload.require(
          workload.shows(sketch, key, ledger.interruptions()),
          "a reader missed an acknowledged step");
    }

    void probe() {
      workload.probe(sketch);
    }

    void check(Ledger ledger) throws IOException {
      workload.probe(sketch);
      workload.check(sketch, ledger);
      sketch.verify();
    }
  }
}
