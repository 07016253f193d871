package io.shmsketch.micrometer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Race;
import io.shmsketch.testkit.Rendezvous;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedMeterRegistryTest {
  @TempDir Path directory;
  private SketchStore store;
  private MeterRegistry registry;

  @BeforeEach
  void open() throws IOException {
    store = SketchStore.open(directory);
    registry = new SharedMeterRegistry(store);
  }

  @AfterEach
  void close() {
    registry.close();
    store.close();
  }

  private static Timer requests(MeterRegistry registry) {
    return Timer.builder("http.requests")
        .tag("uri", "/cart")
        .publishPercentiles(0.5, 0.99)
        .serviceLevelObjectives(Duration.ofMillis(100))
        .register(registry);
  }

  /** Records 1 to 1,000 ms times a factor, and then waits to be killed. */
  static final class Worker {
    private Worker() {}

    public static void main(String[] args) throws IOException {
      MeterRegistry registry = new SharedMeterRegistry(SketchStore.open(Path.of(args[0])));
      for (long millis = 1; millis <= 1000; millis++) {
        requests(registry).record(millis * Long.parseLong(args[1]), MILLISECONDS);
        registry.counter("orders").increment();
      }
      System.out.println("recorded");
      ChildJvm.awaitGo();
    }
  }

  @Test
  void killedWorkersLeaveOneTruePercentile() throws IOException {
    try (ChildJvm fast = ChildJvm.start(Worker.class, directory, 1);
        ChildJvm slow = ChildJvm.start(Worker.class, directory, 10)) {
      fast.expect("recorded");
      slow.expect("recorded");
    }
    HistogramSnapshot all = requests(registry).takeSnapshot();
    assertThat(all.count()).isEqualTo(2000);
    assertThat(all.total(MILLISECONDS)).isCloseTo(11 * 500_500, withinPercentage(1));
    assertThat(all.max(MILLISECONDS)).isCloseTo(10_000, withinPercentage(1));
    // The mean of the two workers' own medians would be 2,750, and of their p99s 5,445.
    assertThat(all.percentileValues()[0].value(MILLISECONDS)).isCloseTo(910, withinPercentage(1));
    assertThat(all.percentileValues()[1].value(MILLISECONDS)).isCloseTo(9800, withinPercentage(1));
    assertThat(all.histogramCounts()[0].count()).isEqualTo(110);
    assertThat(registry.counter("orders").count()).isEqualTo(2000);
    assertThat(store.list())
        .containsExactly("http_requests_seconds", "http_requests_seconds_recent", "orders_total");
  }

  /** Each worker has its own store and registry, so they share nothing but the files. */
  @Test
  void racingWorkersLoseNoValue() {
    int each = 100_000;
    Rendezvous together = new Rendezvous();
    Race.run(
        2,
        worker -> {
          try (SketchStore own = SketchStore.open(directory)) {
            MeterRegistry meters = new SharedMeterRegistry(own);
            Counter orders = meters.counter("orders");
            Timer timer = requests(meters);
            together.meet();
            for (int i = 0; i < each; i++) {
              orders.increment();
              timer.record(7, MILLISECONDS);
            }
          }
        });
    assertThat(registry.counter("orders").count()).isEqualTo(2 * each);
    assertThat(requests(registry).count()).isEqualTo(2L * each);
  }

  @Test
  void anEmptyMeterReadsAsZero() {
    Timer timer = requests(registry);
    assertThat(timer.measure()).allMatch(measurement -> measurement.getValue() == 0);
    assertThat(timer.takeSnapshot().percentileValues()).hasSize(2).allMatch(p -> p.value() == 0);
  }

  @Test
  void everyValueIsCounted() {
    DistributionSummary sizes =
        DistributionSummary.builder("size").baseUnit("bytes").scale(2).register(registry);
    for (double value : new double[] {0, 1e-300, 4, 1e300, Double.POSITIVE_INFINITY}) {
      sizes.record(value);
    }
    assertThat(sizes.count()).isEqualTo(5);
    Counter cost = registry.counter("cost");
    for (double amount : new double[] {0.25, 0.5, 0.5, 2, -1, Double.NaN}) {
      cost.increment(amount);
    }
    assertThat(cost.count()).isEqualTo(3.25);
    assertThat(new SharedMeterRegistry(store).counter("cost").count()).isEqualTo(3);
  }

  @Test
  void tagsThatLookAlikeAreKeptApart() throws IOException {
    registry.counter("n", "a", "1,b=2").increment();
    registry.counter("n", "b", "2", "a", "1").increment(5);
    CounterMap counts = store.open("n_total", CounterMap.class);
    assertThat(counts.get("a=1\\,b\\=2")).isEqualTo(1);
    assertThat(counts.get("a=1,b=2")).isEqualTo(5);
  }

  @Test
  void anIncrementThatIsNoAmountIsIgnored() {
    Counter counter = registry.counter("orders");
    counter.increment(Double.POSITIVE_INFINITY);
    counter.increment(Double.NaN);
    counter.increment(2);
    assertThat(counter.count()).isEqualTo(2);
  }

  @Test
  void aMeterGoesOnAfterAResetOrADeletion() throws IOException {
    Timer timer = requests(registry);
    timer.record(1, MILLISECONDS);
    store.reset("http_requests_seconds");
    store.delete("http_requests_seconds_recent");
    assertThat(timer.max(MILLISECONDS)).isZero();
    assertThat(store.list()).doesNotContain("http_requests_seconds_recent");
    timer.record(250, MILLISECONDS);
    assertThat(timer.count()).isEqualTo(1);
    assertThat(timer.max(MILLISECONDS)).isEqualTo(250);
  }

  @Test
  void aSketchThatCannotBeWrittenFailsNoRequest() throws IOException {
    store.openOrCreate("taken_total", HyperLogLog.spec(4));
    Counter mismatched = registry.counter("taken");
    Timer overlong = registry.timer("t", "uri", "x".repeat(5000));
    Counter closed = registry.counter("closed");
    mismatched.increment();
    overlong.record(1, MILLISECONDS);
    assertThat(mismatched.count() + (double) overlong.count()).isZero();
    store.close();
    closed.increment();
    assertThat(closed.count()).isZero();
  }

  @Test
  void recordingMakesNoGarbage() {
    Timer timer = requests(registry);
    Counter counter = registry.counter("orders");
    assertThat(Allocations.of(() -> timer.record(7, MILLISECONDS))).isZero();
    assertThat(Allocations.of(counter::increment)).isZero();
  }
}
