package io.shmsketch.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.CompositeKey;
import io.shmsketch.SketchSpec;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Forwards each order exactly once, although clients send it to several gateways, and one gateway
 * is killed. An order is accepted at the moment when {@code add} returns true, which happens in one
 * gateway only. That gateway then forwards it, here by writing it to its own journal.
 *
 * <p>A kill can come between those two steps. The order is then accepted but not forwarded, and
 * sending it again does not help, since it is a duplicate. Forwarding first would be worse, because
 * two gateways could both do it. But the set holds every accepted order, so one process can
 * {@linkplain #reconcile reconcile} it with the journals.
 */
public final class OrderGateway {
  private static final SketchSpec<ExactSet> ACCEPTED = ExactSet.spec(10_000).textKeys();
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
      ExactSet accepted = playground.store.openOrCreate("accepted", ACCEPTED);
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
      List<String> recovered = reconcile(accepted, forwarded);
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
        OutputStream journal = Files.newOutputStream(journalOf(directory, number))) {
      ExactSet accepted = store.openOrCreate("accepted", ACCEPTED);
      CompositeKey order = new CompositeKey();
      System.out.println("ready");
      ChildJvm.awaitGo();
      for (int sent = 0, taken = 0; sent < ORDERS; sent++) {
        // An id is unique only within its account.
        order.clear().add("account-" + sent % ACCOUNTS).add(sent / ACCOUNTS);
        if (reaches(sent, number % GATEWAYS) && accepted.add(order.bytes())) {
          if (++taken == STALL_AFTER && number == 0) {
            System.out.println("stalled");
            ChildJvm.awaitGo();
          }
          journal.write((order + "\n").getBytes(UTF_8));
        }
      }
    }
  }

  /** Three orders in ten go to one gateway each, and the others go to all. */
  private static boolean reaches(int order, int gateway) {
    return order % 10 >= GATEWAYS || order % 10 == gateway;
  }

  /**
   * Returns the accepted orders that no gateway forwarded. Here the gateways have finished. While
   * they run, list the set first, and let each finish its current order before reading the
   * journals. Otherwise an order that is about to be forwarded would look lost.
   */
  private static List<String> reconcile(ExactSet accepted, List<String> forwarded) {
    Set<String> done = new HashSet<>(forwarded);
    List<String> lost = new ArrayList<>();
    accepted.forEach(order -> lost.add(order.asString()));
    lost.removeIf(done::contains);
    return lost;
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
