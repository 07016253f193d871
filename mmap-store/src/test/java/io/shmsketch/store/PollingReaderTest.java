package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.KeySink;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A reader that polls in a tight loop must see another process's update, and then its own handle
 * being closed. Queries read plainly, so a compiler may move their reads out of such a loop unless
 * {@code Memory.refresh} stops it.
 *
 * <p>Only the optimizing compiler does that, and only if it inlines the whole query, so the reader
 * is a JVM of its own that does nothing else. What HotSpot then moves is the read of the handle's
 * buffer: without the refresh, the loop never sees the close. It leaves the reads of mapped words
 * in place, although nothing obliges it to.
 */
class PollingReaderTest {
  /** A loop waits for the optimizing compiler, and then uses its code at once. */
  private static final List<String> COMPILE_EAGERLY = List.of("-Xbatch", "-XX:-TieredCompilation");

  private static final long ADDED = 42;
  private static final long NEVER_ADDED = 43;

  /** With one row, a Count-Min query has no loop of its own to get in the compiler's way. */
  static Stream<SketchSpec<?>> specs() {
    return Stream.of(BloomFilter.spec(1000, 0.01), CountMinSketch.specOfSize(1024, 1));
  }

  @ParameterizedTest
  @MethodSource("specs")
  @Tag("slow")
  void aCompiledLoopSeesAnUpdateAndThenAClose(SketchSpec<?> spec, @TempDir Path directory)
      throws IOException {
    Path file = directory.resolve("sketch");
    try (Sketch sketch = SketchFile.at(file).openOrCreate(spec);
        ChildJvm reader = ChildJvm.start(COMPILE_EAGERLY, Reader.class, file)) {
      reader.expect("polling");
      ((KeySink) sketch).addAll(new long[] {ADDED});
      assertThat(reader.finish().lines()).containsExactly("found", "the sketch is closed");
    }
  }

  /** The child, which prints how each of two polling loops ends. */
  static final class Reader {
    /** Several times what a loop spends in the interpreter before it is compiled. */
    private static final Duration CPU_UNTIL_COMPILED = Duration.ofMillis(250);

    public static void main(String[] args) throws Exception {
      Sketch sketch = SketchFile.at(Path.of(args[0])).open(Sketch.class);
      FutureTask<String> untilClosed = pollInCompiledLoop(sketch, NEVER_ADDED);
      FutureTask<String> untilAdded = pollInCompiledLoop(sketch, ADDED);
      System.out.println("polling");
      System.out.println(outcome(untilAdded));
      sketch.close();
      System.out.println(outcome(untilClosed));
    }

    /** Waits on the thread's own processor time, which a busy machine does not stretch. */
    private static FutureTask<String> pollInCompiledLoop(Sketch sketch, long key)
        throws InterruptedException {
      FutureTask<String> task = new FutureTask<>(() -> poll(sketch, key), "found");
      Thread thread = new Thread(task);
      thread.setDaemon(true);
      thread.start();
      while (!task.isDone() && cpuNanos(thread) < CPU_UNTIL_COMPILED.toNanos()) {
        Thread.sleep(10);
      }
      return task;
    }

    @SuppressWarnings("deprecation") // Java 17 has only getId
    private static long cpuNanos(Thread thread) {
      return ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId());
    }

    /** The loops are empty, since even a spin-wait hint would make the compiler read again. */
    private static void poll(Sketch sketch, long key) {
      if (sketch instanceof BloomFilter filter) {
        while (!filter.mightContain(key)) {}
      } else if (sketch instanceof CountMinSketch counts) {
        while (counts.estimate(key) == 0) {}
      }
    }

    private static String outcome(FutureTask<String> polling) throws InterruptedException {
      try {
        return polling.get(10, TimeUnit.SECONDS);
      } catch (ExecutionException e) {
        return String.valueOf(e.getCause()).replaceFirst(".*Exception: ", "");
      } catch (TimeoutException e) {
        return "still polling";
      }
    }
  }
}
