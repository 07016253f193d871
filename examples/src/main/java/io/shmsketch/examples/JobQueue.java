package io.shmsketch.examples;

import io.shmsketch.ordered.ScoredMember;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Uses a sorted set as a delay queue that several processes fill and drain. A job's score is the
 * time at which it is due. Checking that time and taking the job are one atomic step, so no job is
 * taken twice or early. A process that is killed takes with it only the job that it was running.
 */
public final class JobQueue {
  private static final int PROCESSES = 3;
  private static final int JOBS_EACH = 20_000;
  private static final int MAX_DELAY_MILLIS = 100;

  private JobQueue() {}

  public static void main(String[] args) throws IOException {
    if (args.length > 0) {
      work(Path.of(args[0]), Integer.parseInt(args[1]));
      return;
    }
    try (Playground playground = new Playground()) {
      List<String> taken =
          playground.runAll(JobQueue.class, PROCESSES).stream().flatMap(String::lines).toList();
      System.out.printf(
          "%d jobs queued, %d taken, %d distinct%n",
          PROCESSES * JOBS_EACH, taken.size(), new HashSet<>(taken).size());
    }
  }

  private static void work(Path directory, int number) throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      SkipListSet queue =
          store.openOrCreate(
              "jobs", SkipListSet.spec(PROCESSES * JOBS_EACH, Long.BYTES).longKeys());
      SplittableRandom delays = new SplittableRandom(number);
      ScoredMember job = new ScoredMember();
      for (long id = 0; id < JOBS_EACH; id++) {
        long due = System.currentTimeMillis() + delays.nextInt(MAX_DELAY_MILLIS);
        queue.put(id * PROCESSES + number, (double) due);
        runIfDue(queue, job);
      }
      while (queue.size() > 0) {
        if (!runIfDue(queue, job)) {
          LockSupport.parkNanos(1_000_000);
        }
      }
    }
  }

  private static boolean runIfDue(SkipListSet queue, ScoredMember job) {
    boolean taken = queue.pollFirstIfDue((double) System.currentTimeMillis(), job);
    if (taken) {
      System.out.println(job.memberAsLong());
    }
    return taken;
  }
}
