package io.shmsketch.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;

/**
 * The child JVM of a {@link CommitRun}. It resumes a store, checks it against one clean pass up to
 * its position, and goes on. Each step updates a sketch of every type, creates one sketch and
 * deletes another.
 */
final class CommitWorker {
  /** The counters of the ledger. The first three are positions. */
  static final int BEGUN = 0;

  static final int COMMITTED = 1;
  static final int DURABLE = 2;

  /** The position that the next resume must reach, given what has been done to the files. */
  static final int OWED = 3;

  /** The name of the counters that count the steps, under the key 0. */
  static final String STEPS = "steps";

  private static final int KEYS_PER_STEP = 4;
  private static final int MAX_STEPS = Samples.CAPACITY / KEYS_PER_STEP;
  private static final int STEPS_PER_COMMIT = 3;
  private static final long MILLIS_PER_STEP = 1000;

  private final List<SketchSpec<?>> specs = new ArrayList<>();
  private long step;

  private CommitWorker() {
    for (SketchSpec<?> sample : Samples.specs()) {
      SketchSpec<?> seeded = sample.withSeed(1);
      specs.add(seeded.hasTime() ? seeded.onEventTime() : seeded);
    }
  }

  /** Takes the live directory, the saved one, and the ledger's file. */
  public static void main(String[] args) throws IOException {
    ChildJvm.exitWithParent();
    System.setErr(new PrintStream(OutputStream.nullOutputStream())); // A torn commit is logged.
    Thread.setDefaultUncaughtExceptionHandler((thread, e) -> e.printStackTrace(System.out));
    SharedLongs ledger = new SharedLongs(Path.of(args[2]));
    CommitWorker worker = new CommitWorker();
    System.out.println("resuming");
    SketchStore store = SketchStore.resume(Path.of(args[0]), Path.of(args[1]));
    long position = stepsIn(store.position());
    require(
        ledger.get(OWED) <= position && position <= ledger.get(BEGUN),
        "resumed at " + position + ", and owed " + ledger.get(OWED));
    worker.checkAgainstCleanPass(store, position);
    ledger.set(COMMITTED, position);
    System.out.println("resumed");
    worker.run(store, ledger);
  }

  static long stepsIn(byte[] position) {
    return position.length == 0 ? 0 : Long.parseLong(new String(position, UTF_8));
  }

  private void checkAgainstCleanPass(SketchStore store, long position) throws IOException {
    Set<String> names = new TreeSet<>();
    if (position > 0) {
      names.addAll(List.of(STEPS, markOf(position - 1)));
      specs.forEach(spec -> names.add(spec.typeName()));
    }
    require(store.list().equals(List.copyOf(names)), position + " has " + store.list());
    require(steps(store).get(0) == position, position + " has the wrong count of steps");
    for (SketchSpec<?> spec : specs) {
      Sketch clean = spec.allocateDirect();
      Sketch timed = onClock(clean);
      LongStream.range(0, position).forEach(past -> update(timed, past));
      Sketch resumed = store.openOrCreate(spec.typeName(), spec);
      resumed.verify();
      require(
          resumed.statistics().count() == clean.statistics().count(),
          "%s has %s, not %s".formatted(spec, resumed.statistics(), clean.statistics()));
    }
    step = position;
  }

  private void run(SketchStore store, SharedLongs ledger) throws IOException {
    List<Sketch> sketches = new ArrayList<>();
    for (SketchSpec<?> spec : specs) {
      sketches.add(onClock(store.openOrCreate(spec.typeName(), spec)));
    }
    CounterMap steps = steps(store);
    while (true) {
      for (int i = 0; i < STEPS_PER_COMMIT && step < MAX_STEPS; i++, step++) {
        steps.addAndGet(0, 1);
        store.openOrCreate(markOf(step), CounterMap.spec(1)).close();
        store.delete(markOf(step - 1));
        sketches.forEach(sketch -> update(sketch, step));
      }
      long position = step;
      ledger.set(BEGUN, Math.max(position, ledger.get(BEGUN)));
      var unused =
          store.commit(Long.toString(position).getBytes(UTF_8)).thenRun(raise(ledger, position));
      ledger.set(COMMITTED, position);
    }
  }

  /** Futures that complete together run their actions in any order. */
  private static Runnable raise(SharedLongs ledger, long position) {
    return () -> {
      long known;
      do {
        known = ledger.get(DURABLE);
      } while (known < position && !ledger.compareAndSet(DURABLE, known, position));
    };
  }

  private Sketch onClock(Sketch sketch) {
    return sketch.spec().hasTime() ? Samples.onClock(sketch, () -> step * MILLIS_PER_STEP) : sketch;
  }

  private void update(Sketch sketch, long of) {
    step = of;
    Samples.add(sketch, of * KEYS_PER_STEP, (of + 1) * KEYS_PER_STEP);
  }

  private static CounterMap steps(SketchStore store) throws IOException {
    return store.openOrCreate(STEPS, CounterMap.spec(1));
  }

  private static String markOf(long step) {
    return "made-in-step-" + step;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }
}
