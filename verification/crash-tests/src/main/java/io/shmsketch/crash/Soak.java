package io.shmsketch.crash;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Repeats {@link FaultRun} for as long as asked, with shared writers and then with a single one,
 * and then {@link CommitRun}.
 */
public final class Soak {
  /** The name that chooses the run of commits, as if it were a workload. */
  private static final String COMMITS = "commits";

  private Soak() {}

  /**
   * Makes {@code each} kills and as many stops in each writer mode, and prints the running totals.
   *
   * @param workloads the names of the workloads, which run together; none means all
   */
  public static void run(int each, List<String> workloads) throws IOException {
    List<String> names =
        new ArrayList<>(workloads.isEmpty() ? FaultRun.workloadNames() : workloads);
    boolean commits = names.remove(COMMITS) || workloads.isEmpty();
    if (!names.isEmpty()) {
      soakWriters(each, names);
    }
    if (commits) {
      soakCommits(each);
    }
    System.out.println("Nobody was blocked, no reader was wrong, and nothing was lost.");
  }

  private static void soakCommits(int kills) throws IOException {
    long steps = 0;
    for (int done = 0; done < kills; ) {
      int faults = Math.min(CommitRun.MAX_FAULTS, kills - done);
      try (CommitRun run = new CommitRun(System.nanoTime())) {
        steps += run.run(faults);
      }
      done += faults;
      System.out.println("COMMITS kills=" + done + ", steps=" + steps);
    }
  }

  private static void soakWriters(int each, List<String> names) throws IOException {
    for (Writers writers : Writers.values()) {
      FaultRun.Outcome total = new FaultRun.Outcome(0, 0, 0, 0, 0);
      while (total.stops() < each) {
        int faults = Math.min(FaultRun.MAX_FAULTS, 2 * (each - total.stops()));
        try (FaultRun run =
            writers == Writers.SINGLE
                ? FaultRun.ofSingleWriter(names)
                : new FaultRun(names, FaultRun.MAX_WORKERS)) {
          total = total.plus(run.run(faults, System.nanoTime()));
        }
        System.out.println(writers + " " + total);
      }
    }
  }

  /** Takes the number of kills, and any names of workloads. */
  public static void main(String[] args) throws IOException {
    run(Integer.parseInt(args[0]), List.of(args).subList(1, args.length));
  }
}
