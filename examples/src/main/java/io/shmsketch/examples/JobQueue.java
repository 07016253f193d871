package io.shmsketch.examples;

import io.shmsketch.ordered.ScoredMember;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Uses a sorted set as a priority queue that several processes fill and drain. Taking the first job
 * is atomic, so no job is taken twice. A process that is killed takes with it only the jobs that it
 * had already taken.
 */
public final class JobQueue {
  private static final int PROCESSES = 3;
  private static final int JOBS_EACH = 20_000;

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
      SplittableRandom priorities = new SplittableRandom(number);
      ScoredMember job = new ScoredMember();
      StringBuilder taken = new StringBuilder();
      for (long id = 0; id < JOBS_EACH; id++) {
        queue.put(id * PROCESSES + number, priorities.nextInt(100));
        if (id % 2 == 0 && queue.pollFirst(job)) {
          taken.append(job.memberAsLong()).append('\n');
        }
      }
      while (queue.pollFirst(job)) {
        taken.append(job.memberAsLong()).append('\n');
      }
      System.out.print(taken);
    }
  }
}
