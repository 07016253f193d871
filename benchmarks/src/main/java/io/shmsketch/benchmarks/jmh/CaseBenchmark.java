package io.shmsketch.benchmarks.jmh;

import com.sun.management.ThreadMXBean;
import io.shmsketch.benchmarks.report.Result;
import io.shmsketch.benchmarks.setup.MixedUse;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.suites.Suites;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Trial;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The only JMH benchmark. Its parameter is the name of a {@link Case}, so cases need no annotations
 * of their own. Every case, a peer's too, is set up in a JVM that has been through {@link
 * MixedUse}.
 */
@State(Scope.Thread)
public class CaseBenchmark {
  private static final Duration COMPILER_QUIET = Duration.ofMillis(200);
  private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(4);
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  @Param("")
  public String name = "";

  /** The file for a {@link Result} with what JMH does not measure, or empty if that is known. */
  @Param("")
  public String notes = "";

  private Trial trial = () -> 0;
  private long directBefore;
  private long allocatedBefore;
  private long leastAllocated = Long.MAX_VALUE;

  @Setup(Level.Trial)
  public void setUp() throws Exception {
    MixedUse.exercise();
    directBefore = Space.direct();
    Case one = Suites.named(name);
    trial = one.setUp().call();
    System.gc(); // so that no collection of what the set-up left behind is timed
    if (!one.slow()) {
      runUntilCompiled();
    }
  }

  /** The compiler still has a long queue from the mixed use, which no fixed warm-up would suit. */
  private void runUntilCompiled() throws IOException {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    long giveUp = System.nanoTime() + LONGEST_WARM_UP.toNanos();
    long compiled;
    do {
      compiled = compiler.getTotalCompilationTime();
      for (long end = System.nanoTime() + COMPILER_QUIET.toNanos(); System.nanoTime() < end; ) {
        trial.prepare();
        trial.run();
      }
      // A trickle of small methods goes on for ever, so a tenth of the time counts as quiet.
      compiled = compiler.getTotalCompilationTime() - compiled;
    } while (compiled > COMPILER_QUIET.toMillis() / 10 && System.nanoTime() < giveUp);
  }

  @Setup(Level.Invocation)
  public void prepare() throws IOException {
    trial.prepare();
    allocatedBefore = THREADS.getCurrentThreadAllocatedBytes();
  }

  @Benchmark
  public long run() throws IOException {
    return trial.run();
  }

  @TearDown(Level.Invocation)
  public void countGarbage() {
    leastAllocated =
        Math.min(leastAllocated, THREADS.getCurrentThreadAllocatedBytes() - allocatedBefore);
  }

  @TearDown(Level.Trial)
  public void tearDown() throws Exception {
    if (!notes.isEmpty()) {
      long space =
          Scratch.bytes() + trial.bytesElsewhere() + Math.max(0, Space.direct() - directBefore);
      String facts = trial.facts();
      AtomicReference<Object> subject = new AtomicReference<>(trial.subject());
      trial = () -> 0;
      Scratch.release();
      space += Space.heapFreedByClearing(subject);
      long garbage = leastAllocated / Suites.named(name).operations();
      Files.writeString(Path.of(notes), new Result(name, 0, "", garbage, space, facts).line());
    }
    Scratch.release();
  }
}
