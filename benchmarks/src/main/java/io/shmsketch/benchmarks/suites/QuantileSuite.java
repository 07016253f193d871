package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Settings.SLICES;

import com.datadoghq.sketch.ddsketch.DDSketch;
import com.datadoghq.sketch.ddsketch.mapping.BitwiseLinearlyInterpolatedMapping;
import com.datadoghq.sketch.ddsketch.store.UnboundedSizeDenseStore;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.benchmarks.timing.Trial;
import io.shmsketch.quantile.QuantileSketch;
import io.shmsketch.quantile.WindowedQuantileSketch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import org.HdrHistogram.AtomicHistogram;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.agrona.concurrent.CachedEpochClock;

/**
 * Recording log-normal latencies at an error of 1%, beside HdrHistogram at two digits and DDSketch
 * with its fastest mapping. With two writers, the time is that of one while the other runs flat
 * out.
 */
final class QuantileSuite extends Suite {
  private static final double ERROR = 0.01;
  private static final int DIGITS = 2;
  private static final long HOUR_IN_NANOS = Duration.ofHours(1).toNanos();
  private static final String ONE = "Quantile record";
  private static final String TWO = "Quantile record, two writers";

  QuantileSuite() {
    timeShared("", () -> Scratch.mapped(QuantileSketch.spec(ERROR))::record);
    timeShared(": AtomicHistogram", () -> new AtomicHistogram(HOUR_IN_NANOS, DIGITS)::recordValue);
    timeShared(": Recorder", () -> new Recorder(HOUR_IN_NANOS, DIGITS)::recordValue);
    time(
        ONE + ALONE,
        () ->
            Loop.updating(
                latencies(), Scratch.mapped(QuantileSketch.spec(ERROR).singleWriter())::record));
    time(
        ONE + ": Histogram",
        () -> Loop.updating(latencies(), new Histogram(HOUR_IN_NANOS, DIGITS)::recordValue));
    time(
        ONE + ": DDSketch",
        () -> {
          DDSketch sketch = ddSketch();
          return Loop.updating(latencies(), value -> sketch.accept((double) value));
        });
    time(
        TWO + ": DDSketch under a lock",
        () -> {
          DDSketch sketch = ddSketch();
          return withRival(
              () ->
                  value -> {
                    synchronized (sketch) {
                      sketch.accept((double) value);
                    }
                  });
        });
    time(
        "Windowed quantile record",
        () ->
            Loop.updating(
                latencies(),
                Scratch.mapped(WindowedQuantileSketch.spec(ERROR, Duration.ofMinutes(5), SLICES))
                        .withClock(new CachedEpochClock())
                    ::record));
    time(
        new Case(
            "Quantile query",
            1,
            false,
            () -> {
              QuantileSketch sketch = Scratch.mapped(QuantileSketch.spec(ERROR));
              runOnce(Loop.updating(latencies(), sketch::record));
              return () -> (long) sketch.quantile(0.99);
            }));
    time(
        new Case(
            "Windowed quantile query",
            1,
            false,
            () -> {
              CachedEpochClock clock = new CachedEpochClock();
              WindowedQuantileSketch sketch =
                  Scratch.mapped(
                          WindowedQuantileSketch.spec(ERROR, Duration.ofSeconds(SLICES), SLICES))
                      .withClock(clock);
              for (int slice = 0; slice < SLICES; slice++, clock.advance(1000)) {
                runOnce(Loop.updating(latencies(), sketch::record));
              }
              return () -> (long) sketch.quantile(0.99);
            }));
    goal("Windowed quantile record", ONE, 1.0 / 3);
    goal("Windowed quantile query", "Quantile query", 1.0 / 3);
    Duration minute = Duration.ofMinutes(1);
    survey(QuantileSketch.spec(ERROR), QuantileSketch.spec(1e-5), 4 << 20);
    survey(
        WindowedQuantileSketch.spec(ERROR, minute, SLICES),
        WindowedQuantileSketch.spec(2e-5, minute, 2),
        4 << 20);

    goalAgainst("Histogram", ONE + ALONE, 1.4);
    goalAgainst("DDSketch under a lock", TWO, 1);
    for (String ours : new String[] {ONE, TWO}) {
      goalAgainst("AtomicHistogram", ours, 2);
      goalAgainst("Recorder", ours, 2);
    }
  }

  private void timeShared(String peer, Callable<LongConsumer> recorder) {
    time(ONE + peer, () -> Loop.updating(latencies(), recorder.call()));
    time(TWO + peer, () -> withRival(recorder));
  }

  private static DDSketch ddSketch() {
    return new DDSketch(
        new BitwiseLinearlyInterpolatedMapping(ERROR), UnboundedSizeDenseStore::new);
  }

  /** The median is 160 microseconds, and p99 is ten times that. */
  private static Keys latencies() {
    SplittableRandom random = new SplittableRandom(Thread.currentThread().getName().hashCode());
    long[] pool = new long[Case.KEYS];
    Arrays.setAll(pool, i -> (long) Math.exp(12 + random.nextGaussian()));
    return values -> Arrays.setAll(values, i -> pool[random.nextInt(pool.length)]);
  }

  /** Returns a trial during which a second thread records too. */
  private static Trial withRival(Callable<LongConsumer> maker) throws Exception {
    ExecutorService rival = Executors.newSingleThreadExecutor();
    Scratch.closeLater( // This comes first, so that the rival stops before its sketch is closed.
        () -> {
          rival.shutdownNow();
          rival.awaitTermination(1, TimeUnit.MINUTES);
        });
    LongConsumer recorder = maker.call();
    rival.execute(
        () -> {
          Loop loop = runOnce(Loop.updating(latencies(), recorder));
          while (!Thread.interrupted()) {
            loop.run();
          }
        });
    return Loop.updating(latencies(), recorder);
  }

  private static Loop runOnce(Loop loop) {
    try {
      loop.prepare();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    loop.run();
    return loop;
  }
}
