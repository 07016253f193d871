package io.shmsketch.crash;

import io.shmsketch.Sketch;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Several JVMs update a store while they are killed and stopped at random instructions. During each
 * fault the others must make progress, and at the end every acknowledged update must be there. All
 * the while, this process reads what they write.
 *
 * <p>A single writer has no others. So the whole store is checked during each of its faults. No
 * second writer may get in while it is stopped, and after a kill its successor must open the store
 * at the first attempt.
 */
public final class FaultRun implements AutoCloseable {
  /** The most faults that one run's sketches have room for. */
  public static final int MAX_FAULTS = 40;

  /** More than the transaction engine has logs. */
  public static final int MAX_WORKERS = 6;

  private static final int BURST = 4000;
  private static final int PROGRESS = 50;
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /**
   * What a run did.
   *
   * @param whileBusy the faults that came before their victim had finished its burst of steps
   * @param reads the steps that a reader checked while writers went on
   */
  public record Outcome(int kills, int stops, int whileBusy, long steps, long reads) {
    public Outcome plus(Outcome other) {
      return new Outcome(
          kills + other.kills,
          stops + other.stops,
          whileBusy + other.whileBusy,
          steps + other.steps,
          reads + other.reads);
    }
  }

  private final List<String> names;
  private final Writers writers;
  private final Path directory;
  private final Ledger ledger;
  private final List<ChildJvm> workers = new ArrayList<>();

  /** Creates the named workloads' sketches on tmpfs, for several workers to share. */
  public FaultRun(List<String> names, int workerCount) throws IOException {
    this(names, Writers.SHARED, workerCount);
  }

  private FaultRun(List<String> names, Writers writers, int workerCount) throws IOException {
    if (!workloadNames().containsAll(names)) {
      throw new IllegalArgumentException("the workloads are " + workloadNames() + ", not " + names);
    }
    this.names = names;
    this.writers = writers;
    this.directory = Directories.createInMemory();
    this.ledger = new Ledger(directory, workerCount);
    try (SketchStore store = SketchStore.open(directory)) {
      open(names, writers, store, ledger).forEach(Workload.Bound::prepare);
    }
    ledger.advanceTime(
        Workload.SLICE.toMillis() * (2 * Workload.SLICES - 5)); // so the run crosses a lap
  }

  /** Creates the named workloads' sketches on tmpfs, for one worker at a time. */
  public static FaultRun ofSingleWriter(List<String> names) throws IOException {
    return new FaultRun(names, Writers.SINGLE, 1);
  }

  /** Returns the names of all workloads, which cover every structure. */
  public static List<String> workloadNames() {
    return Workloads.all().stream().map(workload -> workload.name).toList();
  }

  static List<Workload.Bound<?>> open(
      List<String> names, Writers writers, SketchStore store, Ledger ledger) throws IOException {
    List<Workload.Bound<?>> bound = new ArrayList<>();
    for (Workload<?> workload : Workloads.all()) {
      if (names.contains(workload.name)) {
        bound.add(workload.open(store, writers, ledger));
      }
    }
    return bound;
  }

  /** Injects {@code faults} faults, kills and stops by turns, and checks the result. */
  public Outcome run(int faults, long seed) throws IOException {
    if (faults > MAX_FAULTS) {
      throw new IllegalArgumentException("one run takes at most " + MAX_FAULTS + " faults");
    }
    SplittableRandom random = new SplittableRandom(seed);
    startWorkers();
    int whileBusy = 0;
    long reads;
    try (SketchStore reader = SketchStore.openReadOnly(directory)) {
      List<Workload.Bound<?>> views = open(names, writers, reader, ledger);
      try (LiveReader live = new LiveReader(views, ledger)) {
        for (int fault = 0; fault < faults; fault++) {
          int victim = random.nextInt(workers.size());
          if (inject(victim, fault % 2 == 0, PROGRESS + random.nextInt(BURST / 8), views)) {
            whileBusy++;
          }
        }
        reads = live.finish();
      }
    }
    finish(PROGRESS);
    return new Outcome(
        (faults + 1) / 2, faults / 2, whileBusy, ledger.acknowledged().count(), reads);
  }

  /** Runs so many steps on each worker with no faults, and returns the first sketch's export. */
  byte[] runUndisturbed(int steps) throws IOException {
    startWorkers();
    finish(steps);
    return export();
  }

  /** Runs the same steps as {@link #runUndisturbed} on this thread. */
  byte[] runAlone(int steps) throws IOException {
    IntStream.range(0, ledger.lanes()).forEach(lane -> ledger.setDone(lane, steps));
    try (SketchStore store = SketchStore.open(directory)) {
      ledger.acknowledged().forEach(open(names, writers, store, ledger).get(0)::step);
    }
    return export();
  }

  private byte[] export() throws IOException {
    try (SketchStore store = SketchStore.openReadOnly(directory)) {
      return store.open(names.get(0), Sketch.class).toByteArray();
    }
  }

  private boolean inject(int victim, boolean kill, int after, List<Workload.Bound<?>> views)
      throws IOException {
    long start = ledger.done(victim);
    allow(BURST, -1);
    await(victim, start + after);
    if (kill) {
      workers.get(victim).close();
    } else {
      workers.get(victim).stop();
    }
    boolean busy = ledger.done(victim) < ledger.limit(victim);
    ledger.setLimit(victim, 0);
    allow(0, victim);
    views.forEach(Workload.Bound::probe); // perhaps before anybody has helped the victim's update
    ledger.advanceTime(Workload.SLICE.toMillis());
    if (writers == Writers.SINGLE) {
      ledger.setPaused(true);
      check(views);
      ledger.setPaused(false);
      if (!kill) {
        requireSecondWriterRefused();
      }
    }
    allow(PROGRESS, victim);
    awaitAll(victim);
    if (kill) {
      ledger.skipInterruptedStep(victim);
      workers.set(victim, start(victim));
      workers.get(victim).expect("ready");
    } else {
      workers.get(victim).resume();
    }
    return busy;
  }

  private void finish(int steps) throws IOException {
    allow(steps, -1);
    awaitAll(-1);
    workers.forEach(ChildJvm::kill);
    try (SketchStore reopened = SketchStore.openReadOnly(directory)) {
      check(open(names, writers, reopened, ledger));
    }
  }

  private void check(List<Workload.Bound<?>> views) throws IOException {
    for (Workload.Bound<?> view : views) {
      view.check(ledger);
    }
  }

  private void requireSecondWriterRefused() throws IOException {
    try (SketchStore rival = SketchStore.open(directory)) {
      for (String name : names) {
        try {
          rival.open(name, Sketch.class);
          throw new AssertionError(name + ": a second writer got in beside a stopped one");
        } catch (IOException refused) {
          if (!String.valueOf(refused.getMessage()).contains("single writer")) {
            throw refused;
          }
        }
      }
    }
  }

  private void startWorkers() throws IOException {
    for (int lane = 0; lane < ledger.lanes(); lane++) {
      workers.add(start(lane));
    }
    for (ChildJvm worker : workers) {
      worker.expect("ready");
    }
  }

  private ChildJvm start(int lane) throws IOException {
    return ChildJvm.start(Worker.class, directory, lane, writers, String.join(",", names));
  }

  private void allow(int steps, int except) {
    for (int lane = 0; lane < workers.size(); lane++) {
      if (lane != except) {
        ledger.setLimit(lane, ledger.done(lane) + steps);
      }
    }
  }

  private void awaitAll(int except) {
    for (int lane = 0; lane < workers.size(); lane++) {
      if (lane != except) {
        await(lane, ledger.limit(lane));
      }
    }
  }

  private void await(int lane, long steps) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (ledger.done(lane) < steps) {
      workers.get(lane).requireAlive();
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError(names + ": worker " + lane + " is blocked");
      }
      LockSupport.parkNanos(20_000);
    }
  }

  @Override
  public void close() throws IOException {
    workers.forEach(ChildJvm::close);
    Directories.delete(directory);
  }
}
