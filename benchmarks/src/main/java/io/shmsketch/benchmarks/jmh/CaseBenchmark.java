package io.shmsketch.benchmarks.jmh;

import com.sun.management.ThreadMXBean;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.suites.Suites;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Trial;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The only JMH benchmark. JMH starts a JVM for each value of a parameter, and here that value is
 * the name of a {@link Case}, so cases need no annotations of their own.
 */
public class CaseBenchmark {
  /** The property that names a file, to which each fork appends what JMH does not measure. */
  static final String FACTS_FILE = "shmsketch.facts";

  /** Sets a case up, and after its timing measures what it allocates. */
  @State(Scope.Thread)
  public abstract static class Running {
    private static final int ALLOCATION_RUNS = 5;

    @SuppressWarnings("NullAway.Init") // JMH calls setUp first
    Trial trial;

    abstract String name();

    @Setup(Level.Trial)
    public void setUp() throws Exception {
      trial = Suites.named(name()).setUp().call();
      System.gc();
    }

    @Setup(Level.Invocation)
    public void prepare() throws IOException {
      trial.prepare();
    }

    @TearDown(Level.Trial)
    public void tearDown() throws Exception {
      Case one = Suites.named(name());
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      int runs = one.slow() ? 1 : ALLOCATION_RUNS;
      long bytes = 0;
      for (int run = 0; run < runs; run++) {
        trial.prepare();
        bytes -= threads.getCurrentThreadAllocatedBytes();
        trial.run();
        bytes += threads.getCurrentThreadAllocatedBytes();
      }
      String line = name() + "\t" + bytes / runs / one.operations() + "\t" + trial.facts() + "\n";
      Files.writeString(Path.of(System.getProperty(FACTS_FILE)), line, StandardOpenOption.APPEND);
      Scratch.release();
    }
  }

  /** A case that is run many times an iteration. */
  public static class Quick extends Running {
    @Param("")
    public String quick;

    @Override
    String name() {
      return quick;
    }
  }

  /** A case that is run once an iteration. */
  public static class Slow extends Running {
    @Param("")
    public String slow;

    @Override
    String name() {
      return slow;
    }
  }

  @Benchmark
  @Warmup(iterations = 3, time = 300, timeUnit = TimeUnit.MILLISECONDS)
  @org.openjdk.jmh.annotations.Measurement(
      iterations = 5,
      time = 200,
      timeUnit = TimeUnit.MILLISECONDS)
  public long quick(Quick state) throws IOException {
    return state.trial.run();
  }

  @Benchmark
  @Warmup(iterations = 1, time = 200, timeUnit = TimeUnit.MILLISECONDS)
  @org.openjdk.jmh.annotations.Measurement(
      iterations = 1,
      time = 100,
      timeUnit = TimeUnit.MILLISECONDS)
  public long slow(Slow state) throws IOException {
    return state.trial.run();
  }
}
