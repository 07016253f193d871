package io.shmsketch.examples;

import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Rejects orders that are sent twice. A journal on disk knows every order, but is slow to ask, so a
 * Bloom filter first picks out the ids that are surely new. Only the others are looked up, and a
 * false positive therefore never rejects an order. The gateway is killed, and its successor finds
 * the filter as it was left.
 */
public final class OrderGateway {
  private static final int ORDERS = 10_000;
  private static final int ID_OFFSET = 8;
  private static final int ID_BYTES = 16;

  private final WindowedBloomFilter seen;
  private final Path journal;
  private int lookups;

  private OrderGateway(SketchStore store, Path journal) throws IOException {
    this.seen =
        store.openOrCreate(
            "orders",
            WindowedBloomFilter.spec(4L * ORDERS, 0.01, Duration.ofMinutes(10), 5).textKeys());
    this.journal = Files.createDirectories(journal);
  }

  private boolean accept(DirectBuffer message) throws IOException {
    // The filter first: a kill before the journal is written then costs a lookup, not a duplicate.
    boolean surelyNew = seen.add(message, ID_OFFSET, ID_BYTES);
    Path entry = journal.resolve(message.getStringWithoutLengthAscii(ID_OFFSET, ID_BYTES));
    if (!surelyNew) {
      lookups++;
      if (Files.exists(entry)) {
        return false;
      }
      seen.touch(message, ID_OFFSET, ID_BYTES); // a false positive is not recorded by add
    }
    try {
      Files.createFile(entry);
      return true;
    } catch (FileAlreadyExistsException takenByAnotherGateway) {
      return false;
    }
  }

  public static void main(String[] args) throws IOException {
    if (args.length > 0) {
      serve(Path.of(args[0]), Integer.parseInt(args[1]));
      return;
    }
    try (Playground playground = new Playground()) {
      ChildJvm first = playground.start(OrderGateway.class, 0);
      System.out.println("first run:  " + first.readLine());
      first.kill();
      ChildJvm second = playground.start(OrderGateway.class, ORDERS - 1000); // 1000 are resent
      System.out.println("after kill: " + second.readLine());
    }
  }

  private static void serve(Path directory, int firstOrder) throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      OrderGateway gateway = new OrderGateway(store, directory.resolve("journal"));
      UnsafeBuffer message = new UnsafeBuffer(ByteBuffer.allocateDirect(64));
      int accepted = 0;
      for (int order = firstOrder; order < firstOrder + ORDERS; order++) {
        message.putStringWithoutLengthAscii(ID_OFFSET, "ORDER-%010d".formatted(order));
        accepted += gateway.accept(message) ? 1 : 0;
      }
      System.out.printf(
          "%d accepted, %d duplicates, %d journal lookups%n",
          accepted, ORDERS - accepted, gateway.lookups);
      ChildJvm.awaitGo();
    }
  }
}
