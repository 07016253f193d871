package io.shmsketch.benchmarks.survey;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.Sketch;
import io.shmsketch.benchmarks.report.Goal;
import io.shmsketch.benchmarks.report.Result;
import io.shmsketch.benchmarks.report.Results;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.ChildJvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;

/**
 * Compares the throughput of two processes with that of one, for the main query and the main update
 * of each type's large specimen. A loop that shares nothing is the control, since a virtual machine
 * may not really have its second core.
 */
public final class Scaling {
  private static final String TABLE = "Two processes against one, in nanoseconds per key";
  private static final List<String> COLUMNS = List.of("one process", "two processes");

  /** The writers of these types take turns, so a second one is not meant to help. */
  private static final Set<String> SERIAL = Set.of("sorted-set", "stream-summary");

  private static final int TRIES = 3;
  private static final int MOST_ROUNDS = 400;

  /**
   * The time for both children to wake, get a core each and make their keys, so that they start
   * together.
   */
  private static final Duration NOTICE = Duration.ofMillis(80);

  private static final String CONTROL = "control";

  private Scaling() {}

  public static List<Goal> goals() {
    List<Goal> goals = new ArrayList<>();
    for (Subject subject : Subject.matching("")) {
      for (Method method : KeyedCall.hotPaths(subject.type())) {
        boolean query = KeyedCall.isQuery(method);
        if (query || !SERIAL.contains(subject.name())) {
          String row = subject.row(method);
          goals.add(
              new Goal(
                  Result.name(TABLE, row, COLUMNS.get(1)),
                  Result.name(TABLE, row, COLUMNS.get(0)),
                  query ? 1.8 : 1.6));
        }
      }
    }
    return goals;
  }

  /** Measures the types whose names contain a match. */
  public static void measure(String types) throws Exception {
    compare("a loop that shares nothing", startChildren(CONTROL), MOST_ROUNDS);
    Scratch.release();
    Subject.measureEach(
        types,
        subject -> {
          subject.filledLarge();
          List<ChildJvm> children = startChildren(subject.name());
          // Each try takes three shares of new keys, and there is room for as many as are held.
          int rounds = Math.min(MOST_ROUNDS, subject.large().held() / KeyPool.SIZE / (3 * TRIES));
          for (Method method : KeyedCall.hotPaths(subject.type())) {
            compare(subject.row(method), children, rounds);
          }
        });
  }

  private static List<ChildJvm> startChildren(String type) throws IOException {
    List<ChildJvm> children = new ArrayList<>();
    while (children.size() < COLUMNS.size()) {
      children.add(
          Scratch.closeLater(
              ChildJvm.start(List.of(), Scaling.class, type, Scratch.file("large"))));
    }
    return children;
  }

  /** Times the children's next call from a common start to the last finish, at the best try. */
  private static void compare(String row, List<ChildJvm> children, int rounds) throws IOException {
    for (ChildJvm child : children) {
      child.go();
    }
    for (ChildJvm child : children) {
      if (!child.readLine().equals("ready")) {
        throw new IOException("a child failed: " + child.readLine());
      }
    }
    double[] best = {Double.MAX_VALUE, Double.MAX_VALUE};
    long nextRound = 0;
    for (int turn = 0; turn < TRIES * best.length; turn++) {
      List<ChildJvm> working = children.subList(0, 1 + turn % best.length);
      long start = System.nanoTime() + NOTICE.toNanos(); // The clock is the machine's.
      for (ChildJvm child : working) {
        child.send(start + " " + nextRound + " " + (nextRound + rounds));
        nextRound += rounds;
      }
      long longest = 0;
      for (ChildJvm child : working) {
        longest = Math.max(longest, Long.parseLong(child.readLine()));
      }
      int column = working.size() - 1;
      best[column] =
          Math.min(best[column], (double) longest / working.size() / rounds / KeyPool.SIZE);
    }
    for (int column = 0; column < best.length; column++) {
      Results.save(TABLE, row, COLUMNS.get(column), best[column]);
    }
    Results.save(TABLE, row, "ratio", best[0] / best[1]);
  }

  /**
   * Runs in a child JVM, and takes a type and its file. An empty line moves it on to the next call.
   * Any other gives a time to start and a range of rounds, and is answered with the time taken.
   */
  public static void main(String[] args) throws Exception {
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    orders.readLine();
    if (args[0].equals(CONTROL)) {
      long[] sum = {0};
      LongConsumer work = round -> sum[0] += Keys.first(50 * KeyPool.SIZE).sum();
      LongStream.range(0, MOST_ROUNDS).forEach(work);
      obey(orders, (from, to) -> () -> LongStream.range(from, to).forEach(work));
      return;
    }
    Subject subject = Subject.matching("^" + args[0] + "$").get(0);
    Sketch sketch = Subject.ready(SketchFile.at(Path.of(args[1])).open(Sketch.class));
    for (Method method : KeyedCall.hotPaths(subject.type())) {
      KeyedCall call = KeyedCall.ofLong(subject.type(), method);
      // Both cores are busy with these JVMs, so their compilers need longer than the survey's.
      for (int i = 0; i < 3; i++) {
        subject.warmUp(call);
      }
      if (KeyedCall.isQuery(method)) { // A map makes a handle when it first meets a key.
        call.fill(sketch, subject.large().held());
        System.gc();
      }
      obey(orders, (from, to) -> call.prepare(sketch, subject.large().held(), from, to));
    }
  }

  private static void obey(BufferedReader orders, BiFunction<Long, Long, Runnable> prepare)
      throws IOException {
    System.out.println("ready");
    for (String line; (line = orders.readLine()) != null && !line.isEmpty(); ) {
      long[] order = Arrays.stream(line.split(" ", -1)).mapToLong(Long::parseLong).toArray();
      Runnable work = prepare.apply(order[1], order[2]);
      while (System.nanoTime() < order[0]) {
        Thread.onSpinWait();
      }
      work.run();
      System.out.println(System.nanoTime() - order[0]);
    }
  }
}
