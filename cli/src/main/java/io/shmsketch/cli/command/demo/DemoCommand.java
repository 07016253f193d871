package io.shmsketch.cli.command.demo;

import static io.shmsketch.cli.command.demo.DemoWorker.FPP;
import static io.shmsketch.cli.command.demo.DemoWorker.KEYS;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Starts JVMs that add the same keys to one filter, kills one of them, and checks that no key was
 * lost and none was reported as new twice.
 */
public final class DemoCommand extends Subcommand {
  private static final int WORKERS = 3;

  public DemoCommand() {
    super("Shares a filter between several JVMs, kills one, then reopens the file and checks it.");
  }

  private record Report(long done, long fresh) {
    static Report parse(@Nullable String line) {
      if (line == null) {
        throw new Failure("a JVM of the demo ended early");
      }
      int space = line.indexOf(' ');
      return new Report(
          Long.parseLong(line.substring(0, space)), Long.parseLong(line.substring(space + 1)));
    }
  }

  @Override
  protected boolean printsAsItGoes() {
    return true;
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    Path directory = Files.createTempDirectory("shmsketch-demo");
    Path file = directory.resolve("orders.sketch");
    List<Process> workers = new ArrayList<>();
    try {
      say(
          streams,
          "%d JVMs race to create one Bloom filter, and each adds the same %,d order ids.",
          WORKERS,
          KEYS);
      while (workers.size() < WORKERS) {
        workers.add(start(file, (long) workers.size() * KEYS / WORKERS));
      }
      check(streams, file, race(streams, workers));
    } finally {
      workers.forEach(worker -> worker.destroyForcibly().onExit().join());
      SketchStore.open(directory).close(); // sweeps up after a worker that died while creating
      Files.deleteIfExists(file);
      Files.delete(directory);
    }
  }

  private static Process start(Path file, long firstKey) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return new ProcessBuilder(
            java,
            "-cp",
            System.getProperty("java.class.path"),
            DemoWorker.class.getName(),
            file.toString(),
            Long.toString(firstKey))
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  /** Returns how many ids were reported as new. */
  private static long race(Streams streams, List<Process> workers) throws IOException {
    for (Process worker : workers) {
      Report.parse(worker.inputReader(UTF_8).readLine());
    }
    for (Process worker : workers) {
      worker.getOutputStream().write('\n');
      worker.getOutputStream().flush();
    }
    long fresh = 0;
    for (int i = 0; i < workers.size(); i++) {
      Process worker = workers.get(i);
      Report report;
      do {
        report = Report.parse(worker.inputReader(UTF_8).readLine());
      } while (report.done < (i == 0 ? KEYS / 10 : KEYS));
      if (i == 0) {
        worker.destroyForcibly();
      }
      say(
          streams,
          "  JVM %d %s %,d ids, and was first for %,d.",
          i + 1,
          i == 0 ? "was killed (SIGKILL) after reporting" : "finished",
          report.done,
          report.fresh);
      fresh += report.fresh;
    }
    return fresh;
  }

  private static void check(Streams streams, Path file, long fresh) throws IOException {
    try (BloomFilter seen = SketchFile.at(file).openReadOnly(BloomFilter.class)) {
      long lost = LongStream.range(0, KEYS).filter(id -> !seen.mightContain(id)).count();
      double rate = (double) LongStream.range(-KEYS, 0).filter(seen::mightContain).count() / KEYS;
      say(
          streams,
          "The file (%s) is reopened, with no recovery step:",
          Numbers.bytes(seen.sizeInBytes()));
      say(streams, "  ids lost:         %,d", lost);
      say(
          streams,
          "  reported as new:  %,d of %,d (the rest: false positives, or untold by JVM 1)",
          fresh,
          KEYS);
      say(streams, "  false positives:  %.3f%% measured, %.3f%% asked for", 100 * rate, 100 * FPP);
      if (lost > 0 || fresh > KEYS || rate > FPP) {
        throw new Failure("the demo's checks failed");
      }
      say(streams, "All checks passed.");
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are not a dependency
  private static void say(Streams streams, String format, Object... values) throws IOException {
    streams.out().line(String.format(Locale.ROOT, format, values));
  }
}
