package io.shmsketch.examples.recipes;

import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.Value;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** Caps each client's requests in flight over all servers. Any number of threads may share it. */
public class InFlight {
  /** A client's value has a long for each place: the time until which it is taken. */
  private final ExactMap places;

  private final int cap;
  private final long leaseMillis;

  /** The lease must be longer than any request. */
  public InFlight(SketchStore store, int cap, Duration lease) throws IOException {
    this.places = store.openOrCreate("in-flight", ExactMap.spec(10_000).textKeys());
    this.cap = cap;
    this.leaseMillis = lease.toMillis();
  }

  /** Runs a request and returns true, or returns false if the client's places are all taken. */
  public boolean tryRun(String client, Runnable request) {
    Place place = new Place();
    if (!places.update(client, place::take)) {
      return false;
    }
    try {
      request.run();
      return true;
    } finally {
      places.update(client, place::leave);
    }
  }

  private final class Place {
    private int offset;
    private long until;

    void take(Value value) {
      for (offset = 0; offset < cap * Long.BYTES; offset += Long.BYTES) {
        if (offset == value.length() || value.getLong(offset) <= value.now()) {
          until = value.now() + leaseMillis;
          value.putLong(offset, until).expireAfter(Math.max(leaseMillis, value.millisToLive()));
          return;
        }
      }
    }

    /** If the lease ran out and another request has the place, its time is a later one. */
    void leave(Value value) {
      if (offset < value.length() && value.getLong(offset) == until) {
        value.putLong(offset, 0);
      }
    }
  }

  public static void main(String[] args) throws IOException {
    try (SketchStore store = SketchStore.open(Path.of(args[0]))) {
      InFlight one = new InFlight(store, 1, Duration.ofSeconds(30));
      one.tryRun("ada", () -> System.out.println("meanwhile: " + one.tryRun("ada", () -> {})));
      System.out.println("afterwards: " + one.tryRun("ada", () -> {}));
    }
  }
}
