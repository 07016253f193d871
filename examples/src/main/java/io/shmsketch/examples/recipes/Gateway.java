package io.shmsketch.examples.recipes;

import io.shmsketch.CompositeKey;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Forwards each order once, however many gateways receive it. Make one for each thread. */
public class Gateway {
  private final ExactSet accepted;
  private final CompositeKey order = new CompositeKey();

  public Gateway(SketchStore store) throws IOException {
    // The set grows by itself past this first guess.
    accepted = store.openOrCreate("accepted", ExactSet.spec(10_000).textKeys());
  }

  /** An id is unique only within its account, so the key is both, as in {@code acme|42}. */
  public void receive(String account, long id, Consumer<CompositeKey> forward) {
    if (accepted.add(order.clear().add(account).add(id).bytes())) {
      forward.accept(order);
    }
  }

  public Set<String> acceptedOrders() {
    Set<String> orders = new HashSet<>();
    accepted.forEach(key -> orders.add(key.asString()));
    return orders;
  }

  public static void main(String[] args) throws IOException {
    try (SketchStore store = SketchStore.open(Path.of(args[0]))) {
      Gateway gateway = new Gateway(store);
      for (int i = 1; i < args.length; i++) {
        gateway.receive("acme", Long.parseLong(args[i]), System.out::println);
      }
    }
  }
}
