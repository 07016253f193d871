package io.shmsketch.examples;

import io.shmsketch.Sketch;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.examples.Traffic.Request;
import io.shmsketch.examples.recipes.SiteMetrics;
import io.shmsketch.frequency.KeyCount;
import io.shmsketch.frequency.WindowedHeavyHitters;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.quantile.WindowedQuantileSketch;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Answers three questions about the last five minutes of a service of several processes. What is
 * p99.9 across all workers? How many distinct visitors has each page? Which products are hot?
 *
 * <p>Three worker JVMs run the {@link SiteMetrics} recipe. One is killed at work, and the others go
 * on. A reporter that only reads then prints each answer beside the exact one, which it gets by
 * replaying the requests that each worker finished.
 */
public final class Dashboard {
  private static final int WORKERS = 3;
  private static final int VICTIM = 0;
  private static final int REQUESTS_EACH = 100_000;

  private Dashboard() {}

  public static void main(String[] args) throws IOException {
    if (args.length > 0) {
      work(Path.of(args[0]), Integer.parseInt(args[1]));
      return;
    }
    try (Playground playground = new Playground()) {
      SharedLongs finished = finishedRequests(playground.directory);
      List<ChildJvm> workers = new ArrayList<>();
      while (workers.size() < WORKERS) {
        workers.add(playground.start(Dashboard.class, workers.size()));
      }
      ChildJvm victim = workers.remove(VICTIM);
      while (finished.get(VICTIM) < REQUESTS_EACH / 2) {
        victim.requireAlive();
        LockSupport.parkNanos(100_000);
      }
      victim.kill();
      for (ChildJvm survivor : workers) {
        survivor.go();
      }
      workers.forEach(ChildJvm::finish);
      List<Request> requests = new ArrayList<>();
      for (int worker = 0; worker < WORKERS; worker++) {
        Traffic.of(worker).limit(finished.get(worker)).forEach(requests::add);
      }
      report(playground.directory, new Traffic(requests));
    }
  }

  private static void work(Path directory, int number) throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      SiteMetrics metrics = new SiteMetrics(store);
      SharedLongs finished = finishedRequests(directory);
      if (number == VICTIM) {
        ChildJvm.exitWithParent();
      }
      // The victim never stops by itself. The others keep half of their work for after its death.
      Traffic.of(number)
          .limit(number == VICTIM ? Long.MAX_VALUE : REQUESTS_EACH)
          .forEach(
              request -> {
                metrics.record(
                    request.page(), request.visitor(), request.product(), request.nanos());
                if (finished.getAndAdd(number, 1) == REQUESTS_EACH / 2 && number != VICTIM) {
                  ChildJvm.awaitGo();
                }
              });
    }
  }

  private static void report(Path directory, Traffic exact) throws IOException {
    try (SketchStore store = SketchStore.openReadOnly(directory)) {
      System.out.printf("%-28s%12s%12s%n", "", "sketch", "exact");
      SketchMap<WindowedQuantileSketch> byPage =
          SketchMap.cast(store.open("latency_seconds", Sketch.class), WindowedQuantileSketch.class);
      WindowedQuantileSketch latency = byPage.innerSpec().allocateDirect();
      byPage.forEach((page, seconds) -> latency.merge(seconds));
      print("requests", latency.count(), exact.requests().size());
      print("p50 in ns", (long) (1e9 * latency.quantile(0.5)), exact.nanosAt(0.5));
      print("p99.9 in ns", (long) (1e9 * latency.quantile(0.999)), exact.nanosAt(0.999));
      SketchMap.cast(store.open("visitors", Sketch.class), WindowedHyperLogLog.class)
          .forEach(
              (page, visitors) ->
                  print(
                      "visitors of " + page,
                      visitors.estimate(),
                      exact.visitorsOf(page.asString())));
      for (KeyCount hot : store.open("views", WindowedHeavyHitters.class).top(3).entries()) {
        print("views of " + hot.keyAsString(), hot.count(), exact.viewsOf(hot.keyAsString()));
      }
    }
  }

  private static void print(String question, long answer, long exact) {
    System.out.printf("%-28s%12d%12d%n", question, answer, exact);
  }

  /** Counts each worker's finished requests, without any help from the sketches. */
  private static SharedLongs finishedRequests(Path directory) throws IOException {
    return new SharedLongs(directory.resolve("finished"));
  }
}
