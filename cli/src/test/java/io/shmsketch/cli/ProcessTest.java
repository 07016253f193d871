package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The command as real processes, with real pipes and signals. */
class ProcessTest extends CommandFixture {
  private static final Path WORDS = Path.of("/usr/share/dict/words");

  private final List<Process> started = new ArrayList<>();

  @AfterEach
  void endProcesses() {
    started.forEach(Process::destroyForcibly);
  }

  private ProcessBuilder command(String line) {
    return new ProcessBuilder(
        ChildJvm.command(List.of("-Xmx16m"), Main.class, (Object[]) words(line)));
  }

  private Process start(ProcessBuilder builder) throws IOException {
    Process process = builder.start();
    started.add(process);
    return process;
  }

  private static String errors(Process process) {
    return process.errorReader(UTF_8).lines().collect(Collectors.joining("\n"));
  }

  @Test
  void twoDedupsOfAWordListNeverPrintTheSameWord() throws Exception {
    assumeTrue(Files.exists(WORDS), "no word list is installed");
    List<String> words = Files.readAllLines(WORDS);
    ok("create @f --type bloom --fpp 0.001 --capacity " + words.size());
    for (String name : List.of("a", "b")) {
      start(command("dedup @f").redirectOutput(directory.resolve(name).toFile()));
    }
    for (int from = 0; from < words.size(); from += 500) { // in step, so that they race
      byte[] some =
          (String.join("\n", words.subList(from, Math.min(words.size(), from + 500))) + "\n")
              .getBytes(UTF_8);
      for (Process process : started) {
        process.getOutputStream().write(some);
        process.getOutputStream().flush();
      }
    }
    for (Process process : started) {
      process.getOutputStream().close();
      assertThat(process.waitFor()).isZero();
    }
    List<String> printed = new ArrayList<>(Files.readAllLines(directory.resolve("a")));
    printed.addAll(Files.readAllLines(directory.resolve("b")));
    assertThat(new HashSet<>(printed))
        .hasSameSizeAs(printed)
        .hasSizeGreaterThan(new HashSet<>(words).size() * 999 / 1000);
    assertThat(new HashSet<>(words).containsAll(printed)).isTrue();
  }

  @Test
  void outputIsFlushedWheneverInputPauses() throws IOException {
    ok("create @f --type bloom --capacity 1M --fpp 0.001");
    for (String line : List.of("dedup @f", "filter @f")) {
      Process process = start(command(line));
      process.getOutputStream().write("one\ntw".getBytes(UTF_8));
      process.getOutputStream().flush();
      assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("one");
    }
  }

  @Test
  void aClosedPipeEndsAReaderQuietlyAndMakesDedupOwnUp() throws Exception {
    ok("create @f --type bloom --capacity 1M --fpp 1e-9");
    for (String line : List.of("query @f", "dedup @f")) {
      Process process = start(command(line));
      process.getInputStream().close();
      process.getOutputStream().write(numbers(0, 3).getBytes(UTF_8));
      process.getOutputStream().flush();
      boolean dedup = line.startsWith("dedup");
      assertThat(errors(process))
          .isEqualTo(
              dedup
                  ? "shmsketch: the output was closed; at least 3 of the recorded lines did not reach its reader, and earlier ones may not have"
                  : "");
      assertThat(process.waitFor()).isEqualTo(dedup ? 1 : 0);
    }
  }

  @Test
  void dedupPrintsAllThatItRecordedBeforeATermSignal() throws Exception {
    String all = numbers(0, 400_000);
    Files.writeString(directory.resolve("in"), all);
    ok("create @f --type bloom --capacity 400k --fpp 1e-9");
    Process process = start(command("dedup @f @in"));
    while (process.getInputStream().available() == 0 && process.isAlive()) {
      Thread.sleep(20);
    }
    Thread.sleep(500); // until it blocks on the full pipe, with a batch recorded

    process.toHandle().destroy();
    Thread.sleep(1000); // until the signal has been taken

    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).isEqualTo(143);
    assertThat(printed.length()).isLessThan(all.length());
    assertThat(ok("filter @f @in").equals(printed)).isTrue();
  }

  @Test
  void memoryDoesNotGrowWithInputAndAnEndlessLineIsRefused() throws Exception {
    ok("create @f --type hll");
    Process process = start(command("add @f"));
    byte[] lines = numbers(0, 100_000).getBytes(UTF_8);
    try (OutputStream in = process.getOutputStream()) {
      for (int i = 0; i < 100; i++) {
        in.write(lines);
      }
    }
    assertThat(process.waitFor()).isZero();
    assertThat(errors(start(command("add @f /dev/zero")))).contains("line 1", "limit");
  }

  @Test
  void watchRefreshes() throws IOException {
    ok("create @f --type hll");
    BufferedReader reports = start(command("info @f --json --watch")).inputReader(UTF_8);
    assertThat(reports.readLine()).contains("\"count\":0");
    ok("add @f", "a");
    assertThat(reports.lines().limit(5).anyMatch(report -> report.contains("\"count\":1")))
        .isTrue();
  }

  private static void send(Process process, String lines) throws IOException {
    process.getOutputStream().write(lines.getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  private static String ask(Process process, String lines) throws IOException {
    send(process, lines);
    return process.inputReader(UTF_8).readLine();
  }

  @Test
  void runningCommandsFollowTheNameAcrossAReplace() throws Exception {
    SketchFile file = SketchFile.at(directory.resolve("f"));
    ok("create @f --type bloom --capacity 100 --fpp 1e-6");
    Process query = start(command("query @f"));
    Process filter = start(command("filter @f"));
    Process dedup = start(command("dedup @f"));
    BufferedReader reports = start(command("info @f --json --watch")).inputReader(UTF_8);
    assertThat(ask(dedup, "1\n")).isEqualTo("1");
    assertThat(ask(query, "1\n")).isEqualTo("1\ttrue");
    assertThat(ask(filter, "2\n1\n")).isEqualTo("1");
    assertThat(reports.readLine()).contains("\"text\"");

    file.replace(GrowingBloomFilter.spec(5000, 1e-9).longKeys(), next -> next.add(2));
    assertThat(ask(query, "1\n")).isEqualTo("1\tfalse");
    assertThat(ask(filter, "1\n2\n")).isEqualTo("2");
    assertThat(ask(dedup, "2\n1\n")).isEqualTo("1");
    assertThat(reports.lines().limit(5).anyMatch(report -> report.contains("\"long\""))).isTrue();

    file.replace(CountMinSketch.spec(0.01, 0.01).textKeys(), next -> next.add("a", 7));
    assertThat(ask(query, "a\n")).isEqualTo("a\t7");
    send(filter, "a\n");
    assertThat(errors(filter)).contains("line 5", "filter needs", "4 lines were read");
    assertThat(filter.waitFor()).isEqualTo(1);

    file.delete();
    send(query, "a\n");
    assertThat(errors(query)).contains("line 4", "no such file");
    assertThat(query.waitFor()).isEqualTo(1);
  }

  @Test
  void aNameThatTheLocaleCannotSpellIsExplainedAndHidesNoOther() throws Exception {
    ok("create @é.sketch --type hll");
    ok("create @plain.sketch --type hll");
    for (String line : List.of("create @ü.sketch --type hll", "info @")) {
      ProcessBuilder builder = command(line).redirectErrorStream(true);
      builder.environment().put("LC_ALL", "C");
      Process process = start(builder);
      String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(printed).contains("set LC_ALL=C.UTF-8").doesNotContain("Exception");
      assertThat(process.waitFor()).isEqualTo(line.startsWith("info") ? 1 : 2);
      assertThat(printed.matches("(?s).*plain +hll.*")).isEqualTo(line.startsWith("info"));
    }
    assertThat(Directories.names(directory)).containsOnly("é.sketch", "plain.sketch");
  }

  @Test
  void writersLoseNoLineToReplacesInTheMiddleOfABatch() throws Exception {
    SketchFile file = SketchFile.at(directory.resolve("f"));
    SketchSpec<BloomFilter> spec = BloomFilter.spec(600_000, 1e-12).textKeys();
    String all = numbers(0, 300_000);
    Files.writeString(directory.resolve("in"), all);
    Files.writeString(directory.resolve("other"), numbers(-300_000, 0));
    List<BloomFilter> generations = new ArrayList<>(List.of(file.openOrCreate(spec)));
    start(command("dedup @f @in").redirectOutput(directory.resolve("out").toFile()));
    start(command("add @f @other"));
    while (generations.get(0).estimatedCount() == 0 && started.get(0).isAlive()) {
      Thread.sleep(5);
    }
    while (generations.size() < 40 && started.stream().anyMatch(Process::isAlive)) {
      file.replace(spec, empty -> {});
      generations.add(file.openReadOnly(BloomFilter.class));
    }
    for (Process process : started) {
      assertThat(errors(process)).isEmpty();
      assertThat(process.waitFor()).isZero();
    }
    assertThat(Files.readString(directory.resolve("out")).equals(all)).isTrue();
    BloomFilter union = spec.allocateDirect();
    generations.forEach(union::merge);
    assertThat(IntStream.range(-300_000, 300_000).allMatch(i -> union.mightContain("" + i)))
        .isTrue();
  }

  /** Logs as the store does when it moves a file. */
  static final class Logs {
    public static void main(String[] args) {
      System.Logger logger = System.getLogger(SketchFile.class.getName());
      logger.log(System.Logger.Level.DEBUG, "hidden");
      logger.log(System.Logger.Level.WARNING, "set {0} aside", "a\033b");
    }
  }

  @Test
  void whatTheLibraryLogsIsShownAsAMessage() throws IOException {
    try (ChildJvm child = ChildJvm.start(Logs.class)) {
      assertThat(child.finish()).isEqualTo("shmsketch: set a\\x1bb aside");
    }
  }

  @Test
  void theDemoPassesItsChecks() {
    assertThat(ok("demo")).contains("killed", "ids lost:         0", "All checks passed.");
  }
}
