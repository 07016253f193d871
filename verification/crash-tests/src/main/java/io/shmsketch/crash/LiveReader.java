package io.shmsketch.crash;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/**
 * A thread of the harness that reads the sketches all through a run, while other processes write
 * them and die. Each step that a worker has just acknowledged must be there at once.
 */
final class LiveReader implements AutoCloseable {
  private final CompletableFuture<Long> reads;
  private volatile boolean ended;

  LiveReader(List<Workload.Bound<?>> views, Ledger ledger) {
    reads =
        CompletableFuture.supplyAsync(() -> read(views, ledger), task -> new Thread(task).start());
  }

  private long read(List<Workload.Bound<?>> views, Ledger ledger) {
    long count = 0;
    long[] seen = new long[ledger.lanes()];
    while (!ended) {
      for (int lane = 0; lane < seen.length; lane++) {
        long done = ledger.done(lane);
        long key = Ledger.key(lane, done - 1);
        if (done > seen[lane] && !ledger.wasInterrupted(key)) {
          seen[lane] = done;
          views.forEach(view -> view.requireShown(key, ledger));
          count++;
        }
      }
      LockSupport.parkNanos(50_000);
    }
    return count;
  }

  /** Ends the reading, and returns how many steps were checked. Throws if one was missing. */
  long finish() {
    ended = true;
    return reads.join();
  }

  @Override
  public void close() {
    ended = true;
    reads.exceptionally(reportedByFinish -> 0L).join();
  }
}
