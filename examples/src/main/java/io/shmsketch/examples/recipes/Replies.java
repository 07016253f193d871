package io.shmsketch.examples.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.exact.ExactMap;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/** Gives every retry of a request the first response. Any number of threads may share it. */
public class Replies {
  private static final Duration KEPT = Duration.ofDays(1);

  // A value's first character says whether the rest is a claim's owner or a response.
  private static final char CLAIM = 'c';
  private static final char RESPONSE = 'r';

  private final ExactMap replies;
  private final Duration lease;

  /** The lease must be longer than the work of any request. */
  public Replies(SketchStore store, Duration lease) throws IOException {
    this.replies = store.openOrCreate("replies", ExactMap.spec(10_000).textKeys());
    this.lease = lease;
  }

  /** Returns the request's one response, or nothing while another caller works on it. */
  public Optional<String> respond(String id, Supplier<String> work) {
    byte[] claim = (CLAIM + UUID.randomUUID().toString()).getBytes(UTF_8);
    if (replies.putIfAbsent(id, claim, lease)) {
      try {
        byte[] response = (RESPONSE + work.get()).getBytes(UTF_8);
        replies.update(
            id,
            value -> {
              // If the lease ran out, another caller may have responded first.
              if (!value.isPresent() || value.array()[0] == CLAIM) {
                value.set(response).expireAfter(KEPT.toMillis());
              }
            });
      } finally {
        replies.remove(id, claim); // If the work failed, a retry need not wait for the lease.
      }
    }
    return Optional.ofNullable(replies.get(id))
        .filter(value -> value[0] == RESPONSE)
        .map(value -> new String(value, 1, value.length - 1, UTF_8));
  }

  public static void main(String[] args) throws IOException {
    try (SketchStore store = SketchStore.open(Path.of(args[0]))) {
      Replies replies = new Replies(store, Duration.ofSeconds(30));
      System.out.println(replies.respond(args[1], () -> "charged " + args[2]).orElse("409"));
    }
  }
}
