package io.shmsketch.crash;

import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** The child JVM: runs its lane's steps as far as the ledger allows. */
final class Worker {
  private Worker() {}

  /** Takes the directory, the lane, the mode, and the names of the workloads. */
  public static void main(String[] args) throws IOException {
    ChildJvm.exitWithParent();
    Path directory = Path.of(args[0]);
    int lane = Integer.parseInt(args[1]);
    Ledger ledger = new Ledger(directory, lane + 1);
    List<Workload.Bound<?>> work =
        FaultRun.open(
            List.of(args[3].split(",", -1)),
            Writers.valueOf(args[2]),
            SketchStore.open(directory),
            ledger);
    System.out.println("ready");
    for (long step = ledger.done(lane); ; ledger.setDone(lane, ++step)) {
      while (step >= ledger.limit(lane)) {
        LockSupport.parkNanos(200_000);
      }
      for (Workload.Bound<?> one : work) {
        one.step(Ledger.key(lane, step));
      }
    }
  }
}
