package io.shmsketch.examples.recipes;

import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.Value;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** Keeps the sum of each account's open orders within a limit. Threads may share it. */
public class RiskLimit {
  // An account's value has two longs for each open order: its id, and then its amount.
  private static final int AMOUNT = Long.BYTES;
  private static final int ORDER_BYTES = 2 * Long.BYTES;

  private final ExactMap accounts;

  public RiskLimit(SketchStore store) throws IOException {
    accounts = store.openOrCreate("open-orders", ExactMap.spec(10_000).textKeys());
  }

  /** Returns whether an order may be sent. For one that is open, the amount replaces its last. */
  public boolean reserve(String account, long order, long amount, long limit) {
    if (amount <= 0 || limit < 0) {
      throw new IllegalArgumentException("an amount of " + amount + " with a limit of " + limit);
    }
    return accounts.update(
        account,
        value -> {
          int own = find(value, order);
          long room = limit;
          for (int at = 0; at < value.length(); at += ORDER_BYTES) {
            room -= at == own ? 0 : value.getLong(at + AMOUNT);
          }
          long reserved = own < value.length() ? value.getLong(own + AMOUNT) : 0;
          if (amount <= Math.max(room, reserved) && own < ExactMap.MAX_VALUE_BYTES) {
            value.putLong(own, order).putLong(own + AMOUNT, amount);
          }
        });
  }

  /** Frees the amount of an order that is no longer open. A repeat does nothing. */
  public void release(String account, long order) {
    accounts.update(
        account,
        value -> {
          int own = find(value, order);
          int last = value.length() - ORDER_BYTES;
          if (own <= last) {
            value.putLong(own, value.getLong(last));
            value.putLong(own + AMOUNT, value.getLong(last + AMOUNT));
            value.set(value.array(), 0, last);
          }
        });
  }

  /** Returns the amount of each open order, as they all were at one moment. */
  public Map<Long, Long> openOrders(String account) {
    Value value = new Value();
    accounts.get(account, value);
    Map<Long, Long> orders = new TreeMap<>();
    for (int at = 0; at < value.length(); at += ORDER_BYTES) {
      orders.put(value.getLong(at), value.getLong(at + AMOUNT));
    }
    return orders;
  }

  /** Returns the offset of an order, or the value's length if it is not there. */
  private static int find(Value value, long order) {
    int at = 0;
    while (at < value.length() && value.getLong(at) != order) {
      at += ORDER_BYTES;
    }
    return at;
  }

  public static void main(String[] args) throws IOException {
    try (SketchStore store = SketchStore.open(Path.of(args[0]))) {
      RiskLimit risk = new RiskLimit(store);
      boolean sent = risk.reserve("acme", Long.parseLong(args[1]), Long.parseLong(args[2]), 1000);
      System.out.println((sent ? "accepted " : "refused ") + risk.openOrders("acme"));
    }
  }
}
