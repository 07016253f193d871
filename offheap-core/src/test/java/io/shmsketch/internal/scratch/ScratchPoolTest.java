package io.shmsketch.internal.scratch;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.testkit.Race;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ScratchPoolTest {
  private static final int THREADS = 3;

  private static final class Counted extends Scratch {
    final AtomicInteger users = new AtomicInteger();
  }

  /** A nested borrow takes the same path as a virtual thread's, on any JVM. */
  @Test
  void racingBorrowersNeverShareAnObjectAndReuseThem() {
    AtomicInteger made = new AtomicInteger();
    ScratchPool<Counted> pool =
        new ScratchPool<>(
            () -> {
              made.incrementAndGet();
              return new Counted();
            });
    Race.run(
        THREADS,
        thread -> {
          try (Counted own = pool.borrow()) {
            own.users.incrementAndGet();
            int clashes = 0;
            for (int i = 0; i < 1_000_000; i++) {
              try (Counted shared = pool.borrow()) {
                clashes += shared.users.getAndIncrement();
                shared.users.decrementAndGet();
              }
            }
            assertThat(clashes).isZero();
          }
        });
    assertThat(made).hasValueLessThan(100);
  }
}
