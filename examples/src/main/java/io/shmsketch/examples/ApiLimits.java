package io.shmsketch.examples;

import io.shmsketch.examples.recipes.Throttle;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs the {@link Throttle} recipe in three servers, which together let each client make 2,000
 * requests a second. A greedy client asks all three as fast as it can, and a polite one stays
 * within its limit. One server is killed halfway, which holds up nobody and costs at most the
 * permit that it had just taken.
 */
public final class ApiLimits {
  private static final int PER_SECOND = 2000;
  private static final int SERVERS = 3;
  private static final long HALFWAY_MILLIS = 700;

  // The servers count their answers in a file, so that those of a killed one are counted too.
  private static final int GREEDY_GRANTED = 0;
  private static final int POLITE_GRANTED = 1;
  private static final int POLITE_REFUSED = 2;
  private static final int POLITE_REQUESTS = 500;

  private ApiLimits() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    if (args.length > 0) {
      serve(Path.of(args[0]));
      return;
    }
    try (Playground playground = new Playground()) {
      Throttle limits = throttleIn(playground.store);
      SharedLongs answers = answersIn(playground.directory);
      List<ChildJvm> servers = new ArrayList<>();
      while (servers.size() < SERVERS) {
        servers.add(playground.start(ApiLimits.class, servers.size()));
      }
      for (ChildJvm server : servers) {
        server.expect("ready");
      }

      // This process makes the first and the last request itself, to know when they were. The first
      // takes all the permits that there are, since no more accrue while the client has those.
      long beforeFirst = System.currentTimeMillis();
      askGreedily(limits, PER_SECOND, answers);
      long afterFirst = System.currentTimeMillis();
      for (ChildJvm server : servers) {
        server.go();
      }
      Thread.sleep(HALFWAY_MILLIS);
      servers.get(0).kill();
      Thread.sleep(HALFWAY_MILLIS);
      servers.forEach(ChildJvm::kill);
      long beforeLast;
      do {
        beforeLast = System.currentTimeMillis();
      } while (askGreedily(limits, 1, answers));
      long afterLast = System.currentTimeMillis();

      System.out.printf(
          "greedy: %d granted, where the limit was between %d and %d%n",
          answers.get(GREEDY_GRANTED),
          limitOver(beforeLast - afterFirst),
          limitOver(afterLast - beforeFirst));
      System.out.printf(
          "polite: %d granted, %d refused%n",
          answers.get(POLITE_GRANTED), answers.get(POLITE_REFUSED));
    }
  }

  /** A client that has been idle may also spend one second's permits at once. */
  private static long limitOver(long millis) {
    return PER_SECOND + millis * PER_SECOND / 1000;
  }

  private static void serve(Path directory) throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      Throttle limits = throttleIn(store);
      SharedLongs answers = answersIn(directory);
      System.out.println("ready");
      ChildJvm.awaitGo();
      ChildJvm.exitWithParent();
      for (long request = 0; ; request++) {
        askGreedily(limits, 1, answers);
        if (request < POLITE_REQUESTS) {
          answers.getAndAdd(limits.admit("polite", 1) == 0 ? POLITE_GRANTED : POLITE_REFUSED, 1);
        }
      }
    }
  }

  private static boolean askGreedily(Throttle limits, int permits, SharedLongs answers) {
    boolean granted = limits.admit("greedy", permits) == 0;
    if (granted) {
      answers.getAndAdd(GREEDY_GRANTED, permits);
    }
    return granted;
  }

  private static Throttle throttleIn(SketchStore store) throws IOException {
    return new Throttle(store, PER_SECOND, Duration.ofSeconds(1));
  }

  private static SharedLongs answersIn(Path directory) throws IOException {
    return new SharedLongs(directory.resolve("answers"));
  }
}
