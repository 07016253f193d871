package io.shmsketch.examples;

import io.shmsketch.SketchSpec;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Shares a blocklist between a control process and its workers. The list is a cuckoo filter,
 * because addresses are also unblocked. The workers map the same file, so they see each change at
 * once, with no message and no reload.
 */
public final class Firewall {
  private static final SketchSpec<CuckooFilter> BLOCKED = CuckooFilter.spec(100_000);
  private static final int WORKERS = 2;

  private Firewall() {}

  /** An address of the range set aside for documentation. Nothing is sent to it. */
  private static byte[] address(int host) {
    return new byte[] {(byte) 203, 0, 113, (byte) host};
  }

  public static void main(String[] args) throws IOException {
    if (args.length > 0) {
      work(Path.of(args[0]));
      return;
    }
    try (Playground playground = new Playground()) {
      CuckooFilter blocked = playground.store.openOrCreate("blocked", BLOCKED);
      List<ChildJvm> workers = new ArrayList<>();
      while (workers.size() < WORKERS) {
        workers.add(playground.start(Firewall.class, workers.size()));
      }
      IntStream.range(0, 100).forEach(host -> blocked.add(address(host)));
      sendTraffic("after blocking 100", workers);
      // Only ones that were added.
      IntStream.range(0, 40).forEach(host -> blocked.remove(address(host)));
      sendTraffic("after unblocking 40", workers);
    }
  }

  private static void sendTraffic(String when, List<ChildJvm> workers) throws IOException {
    for (ChildJvm worker : workers) {
      worker.go();
      System.out.println(when + ": " + worker.readLine());
    }
  }

  /** Workers need only read permission. */
  private static void work(Path directory) throws IOException {
    try (SketchStore store = SketchStore.openReadOnly(directory)) {
      CuckooFilter blocked = store.open("blocked", CuckooFilter.class);
      while (System.in.read() >= 0) {
        long dropped =
            IntStream.range(0, 256).filter(host -> blocked.mightContain(address(host))).count();
        System.out.println("dropped " + dropped + " of 256");
      }
    }
  }
}
