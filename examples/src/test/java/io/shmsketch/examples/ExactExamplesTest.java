package io.shmsketch.examples;

import static io.shmsketch.examples.ExamplesTest.numbersIn;
import static io.shmsketch.examples.ExamplesTest.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** The examples in which three JVMs race for exact answers, and one of them is killed. */
class ExactExamplesTest {
  @Test
  void everyOrderIsForwardedOnceAndTheOneThatAKillCaughtIsFound() throws IOException {
    assertThat(numbersIn(run(OrderGateway.class)))
        .containsExactly(50_000, 50_000, 50_000, 50_000, 1);
  }

  @Test
  void thePermitsGrantedAreWithinTheLimitAndWithinOnePercentOfIt() throws IOException {
    long[] numbers = numbersIn(run(ApiLimits.class));
    assertThat(numbers[0]).isBetween(numbers[1] - numbers[1] / 100, numbers[2]);
    assertThat(numbers[3]).as("polite requests granted").isGreaterThanOrEqualTo(1000);
    assertThat(numbers[4]).as("polite requests refused").isZero();
  }
}
