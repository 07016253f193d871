package io.shmsketch.benchmarks.processes;

import io.shmsketch.Sketch;
import io.shmsketch.benchmarks.report.Percentiles;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import io.shmsketch.testkit.RedisConnection;
import io.shmsketch.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;
import org.agrona.concurrent.CachedEpochClock;

/**
 * Measures how long an update takes to finish, and to be seen by another process. A writer adds a
 * key at each tick of a fixed schedule, and a reader polls for it. Both measure from the tick, not
 * from when they got to it, so a stall counts against every operation that it delays. The writer
 * also times each call alone, which tells its own stalls from those of the scheduler.
 */
public final class Latency {
  private static final long TICK_NANOS = 100_000;
  private static final int WARM_UP = 20_000;
  private static final int TICKS = WARM_UP + 100_000;
  private static final int BUSY_WARM_UP = 300_000;

  private static final String TABLE = "Latency between processes, in microseconds";

  /** Adds a key or looks it up, in a filter or in Redis. */
  private interface SharedSet {
    boolean call(boolean add, long key) throws IOException;
  }

  private Latency() {}

  public static void measure() throws Exception {
    Path disk = Files.createTempDirectory(Path.of("benchmarks", "target"), "latency");
    measure("tmpfs", Scratch.file("filter"), false);
    measure("disk, flushed each second", disk.resolve("filter"), true);
    Directories.delete(disk);
    if (RedisServer.isInstalled()) {
      measure("Redis", Scratch.closeLater(new RedisServer()).address(), false);
    }
    Scratch.release();
    rotation();
  }

  private static void measure(String name, Path path, boolean flush) throws IOException {
    long start = System.nanoTime() + TimeUnit.SECONDS.toNanos(3); // the clock is the machine's
    try (ChildJvm writer = ChildJvm.start(List.of(), Latency.class, path, start, true, name);
        ChildJvm reader = ChildJvm.start(List.of(), Latency.class, path, start, false, name)) {
      while (flush && System.nanoTime() < start + TICKS * TICK_NANOS) {
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
        try (Sketch sketch = open(path)) {
          sketch.flush();
        }
      }
      System.out.println(writer.finish() + "\n" + reader.finish());
    }
  }

  private static BloomFilter open(Path path) throws IOException {
    return SketchFile.at(path)
        .openOrCreate(BloomFilter.spec(1_000_000, 1e-9)); // a false positive would look early
  }

  /**
   * Runs in a child JVM. It takes the file or socket, the time of the first tick, whether it is the
   * writer, and the name of its rows.
   */
  public static void main(String[] args) throws IOException {
    Path path = Path.of(args[0]);
    long start = Long.parseLong(args[1]);
    boolean writes = Boolean.parseBoolean(args[2]);
    SharedSet set;
    if (path.endsWith("socket")) {
      RedisConnection redis = new RedisConnection(path);
      set = (add, key) -> (Long) redis.call(add ? "SADD" : "SISMEMBER", "keys", key) == 1;
    } else {
      BloomFilter filter = open(path);
      filter.preTouch();
      set = (add, key) -> add ? filter.add(key) : filter.mightContain(key);
    }
    for (int i = 1;
        i < BUSY_WARM_UP && System.nanoTime() < start - TimeUnit.SECONDS.toNanos(1);
        i++) {
      set.call(writes, -i);
    }
    Histogram sinceDue = Percentiles.histogram();
    Histogram alone = Percentiles.histogram();
    for (int tick = 0; tick < TICKS; tick++) {
      long due = start + tick * TICK_NANOS;
      long began = await(due);
      while (!set.call(writes, tick) && !writes) {
        Thread.onSpinWait();
      }
      long ended = System.nanoTime();
      sinceDue.recordValue(ended - due);
      alone.recordValue(ended - began);
      if (tick == WARM_UP) {
        sinceDue.reset();
        alone.reset();
      }
    }
    Percentiles.save(TABLE, (writes ? "update, " : "write to visible, ") + args[3], sinceDue);
    if (writes) {
      Percentiles.save(TABLE, "the call alone, " + args[3], alone);
    }
  }

  /** Spins, since an idle virtual core can take 100 ms to wake. Returns the time it stopped. */
  private static long await(long due) {
    long now = System.nanoTime();
    for (; now < due; now = System.nanoTime()) {
      Thread.onSpinWait();
    }
    return now;
  }

  /** Times each add to a sliding window, apart for the first hundred after each rotation. */
  private static void rotation() throws IOException {
    int perSlice = 5000;
    CachedEpochClock clock = new CachedEpochClock();
    WindowedBloomFilter filter =
        Scratch.mapped(WindowedBloomFilter.spec(10L * perSlice, 0.01, Duration.ofSeconds(10), 10))
            .withClock(clock);
    Histogram[] histograms = {Percentiles.histogram(), Percentiles.histogram()};
    for (long key = 0; key < 2500L * perSlice; key++) {
      clock.update(key / perSlice * 1000);
      long began = System.nanoTime();
      filter.add(key);
      histograms[key % perSlice < 100 ? 0 : 1].recordValue(System.nanoTime() - began);
      if (key == 500L * perSlice) {
        Arrays.stream(histograms).forEach(Histogram::reset);
      }
    }
    Percentiles.save(TABLE, "windowed add, first 100 after a rotation", histograms[0]);
    Percentiles.save(TABLE, "windowed add, all others", histograms[1]);
  }
}
