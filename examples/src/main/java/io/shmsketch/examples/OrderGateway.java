package io.shmsketch.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.CompositeKey;
import io.shmsketch.examples.recipes.Gateway;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Runs the {@link Gateway} recipe in three JVMs, to which clients send the same orders. Each
 * forwards an order by writing it to its own journal. One is killed after it has accepted an order
 * and before it has forwarded it, and comparing the set with the journals finds that order.
 */
public final class OrderGateway {
  private static final int ORDERS = 50_000;
  private static final int ACCOUNTS = 100;
  private static final int GATEWAYS = 3;

  /**
   * The first gateway stalls after accepting so many orders, and is killed at that worst moment.
   */
  private static final int STALL_AFTER = 4000;

  private OrderGateway() {}

  public static void main(String[] args) throws IOException {
    if (args.length > 0) {
      serve(Path.of(args[0]), Integer.parseInt(args[1]));
      return;
    }
    try (Playground playground = new Playground()) {
      List<ChildJvm> gateways = new ArrayList<>();
      while (gateways.size() < GATEWAYS) {
        gateways.add(playground.start(OrderGateway.class, gateways.size()));
      }
      for (ChildJvm gateway : gateways) {
        gateway.expect("ready");
      }
      for (ChildJvm gateway : gateways) {
        gateway.go();
      }
      gateways.get(0).expect("stalled");
      gateways.get(0).kill();
      // Its clients send all their orders again, to its successor.
      gateways.set(0, playground.start(OrderGateway.class, GATEWAYS));
      gateways.get(0).go();
      gateways.forEach(ChildJvm::finish);

      List<String> forwarded = readJournals(playground.directory);
      Set<String> accepted = new Gateway(playground.store).acceptedOrders();
      Set<String> recovered = new HashSet<>(accepted);
      forwarded.forEach(recovered::remove);
      forwarded.addAll(recovered);
      System.out.printf(
          "%d orders: %d accepted, %d forwarded, %d distinct; %d found by reconciling%n",
          ORDERS,
          accepted.size(),
          forwarded.size(),
          new HashSet<>(forwarded).size(),
          recovered.size());
    }
  }

  private static void serve(Path directory, int number) throws IOException {
    try (SketchStore store = SketchStore.open(directory);
        PrintStream journal = new PrintStream(journalOf(directory, number).toFile(), UTF_8)) {
      Gateway gateway = new Gateway(store);
      Consumer<CompositeKey> forward =
          new Consumer<>() {
            private int taken;

            @Override
            public void accept(CompositeKey order) {
              if (++taken == STALL_AFTER && number == 0) {
                System.out.println("stalled");
                ChildJvm.awaitGo();
              }
              journal.println(order);
            }
          };
      System.out.println("ready");
      ChildJvm.awaitGo();
      for (int sent = 0; sent < ORDERS; sent++) {
        if (reaches(sent, number % GATEWAYS)) {
          gateway.receive("account-" + sent % ACCOUNTS, sent / ACCOUNTS, forward);
        }
      }
    }
  }

  /** Three orders in ten go to one gateway each, and the others go to all. */
  private static boolean reaches(int order, int gateway) {
    return order % 10 >= GATEWAYS || order % 10 == gateway;
  }

  private static List<String> readJournals(Path directory) throws IOException {
    List<String> orders = new ArrayList<>();
    for (int number = 0; number <= GATEWAYS; number++) {
      orders.addAll(Files.readAllLines(journalOf(directory, number)));
    }
    return orders;
  }

  private static Path journalOf(Path directory, int number) {
    return directory.resolve("journal-" + number);
  }
}
