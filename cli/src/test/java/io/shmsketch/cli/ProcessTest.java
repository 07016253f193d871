package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.SketchSpec;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import io.shmsketch.testkit.DocExample;
import io.shmsketch.testkit.Effort;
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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command as real processes, with real pipes and signals. */
class ProcessTest extends CommandFixture {
  private static final Path WORDS = Path.of("/usr/share/dict/words");

  private final List<Process> started = new ArrayList<>();

  @AfterEach
  void endProcesses() {
    started.forEach(Process::destroyForcibly);
  }

  private ProcessBuilder command(String line) {
    return command(line, "-Xmx16m", "-XX:TieredStopAtLevel=1");
  }

  private ProcessBuilder command(String line, String... flags) {
    return new ProcessBuilder(ChildJvm.command(List.of(flags), Main.class, (Object[]) words(line)));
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
  void aClosedPipeEndsAReaderQuietlyAndMakesAWriterOwnUp() throws Exception {
    ok("create @f --type bloom --capacity 1M --fpp 1e-9");
    ok("create @limit --type rate-limiter --capacity 10 --rate 1/1d");
    for (String line : List.of("query @f", "dedup @f", "filter @limit")) {
      Process process = start(command(line));
      process.getInputStream().close();
      process.getOutputStream().write(numbers(0, 3).getBytes(UTF_8));
      process.getOutputStream().flush();
      boolean writes = !line.startsWith("query");
      assertThat(errors(process))
          .isEqualTo(
              writes
                  ? "shmsketch: the output was closed; at least 3 of the recorded lines did not reach its reader, and earlier ones may not have"
                  : "");
      assertThat(process.waitFor()).isEqualTo(writes ? 1 : 0);
    }
  }

  @Test
  void dedupPrintsAllThatItRecordedBeforeATermSignal() throws Exception {
    String all = numbers(0, 400_000);
    Files.writeString(directory.resolve("in"), all);
    Process process = start(command("dedup @f @in"));
    while (process.getInputStream().available() == 0 && process.isAlive()) {
      Thread.sleep(20);
    }
    Thread.sleep(300); // until it blocks on the full pipe, with a batch recorded

    process.toHandle().destroy();
    Thread.sleep(400); // until the signal has been taken

    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).isEqualTo(143);
    assertThat(errors(process))
        .contains("line %1$s (%1$s lines were applied)".formatted(printed.lines().count()));
    assertThat(printed.length()).isLessThan(all.length());
    assertThat(ok("filter @f @in").equals(printed)).isTrue();
  }

  /**
   * Runs the command under a shell, which has {@code "$@"} stand for it, and expects it to fail.
   */
  private String failsUnder(String script, String line) throws Exception {
    List<String> words = new ArrayList<>(List.of("sh", "-c", script, "sh"));
    words.addAll(command(line).command());
    Process process = start(new ProcessBuilder(words).directory(directory.toFile()));
    String message = errors(process);
    assertThat(process.waitFor()).as(message).isOne();
    return message;
  }

  @Test
  void aStreamThatIsClosedOrFeedsItselfIsRefused() throws Exception {
    Path in = Files.writeString(directory.resolve("in"), "a\n");
    assertThat(failsUnder("\"$@\" <&-", "dedup @f")).contains("standard input is closed");
    assertThat(failsUnder("\"$@\" >&-", "dedup @f @in")).contains("standard output is closed");
    assertThat(failsUnder("\"$@\" >>in", "dedup @f @in")).contains("in is also the output");
    assertThat(failsUnder("\"$@\" <in >>in", "dedup @f")).contains("input is also the output");
    assertThat(in).hasContent("a\n");
    assertThat(directory.resolve("f")).doesNotExist();
  }

  /** A limit on the size of files stands in for a full disk. */
  @ParameterizedTest
  @CsvSource({
    "counters --capacity 1000, 1",
    "exact-set --capacity 1000, true",
    "growing-bloom --capacity 1000 --fpp 1e-12, true"
  })
  void aFullDiskStopsABatchAtTheLineThatIsNamed(String type, String applied) throws Exception {
    ok("create @f --type " + type);
    Files.writeString(directory.resolve("in"), numbers(0, 200_000));
    String message = failsUnder("ulimit -f 2000; \"$@\"", "add @f @in");
    int line = Integer.parseInt(message.replaceAll("(?s).*, line (\\d+): .*", "$1"));
    assertThat(message).contains("(" + (line - 1) + " lines were applied)");
    List<String> answers = ok("query @f @in").lines().toList();
    assertThat(answers.stream().filter(answer -> answer.endsWith("\t" + applied)).count())
        .isEqualTo(line - 1);
    assertThat(answers.get(line - 2)).endsWith("\t" + applied);
  }

  /** The keys are all distinct, and come to several times the heap. */
  @Test
  void memoryDoesNotGrowWithInputAndAnEndlessLineIsRefused() throws Exception {
    Process process =
        start(command("summarize --csv --field 1", "-Xmx32m", "-XX:ActiveProcessorCount=2"));
    try (OutputStream in = process.getOutputStream()) {
      String lines = numbers(0, 50_000);
      for (int i = 0; i < 40; i++) {
        in.write(lines.replace("\n", "-" + i + ".".repeat(40) + "\n").getBytes(UTF_8));
      }
    }
    assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("records   1,999,999");
    ok("create @f --type hll");
    assertThat(fails(1, "add @f /dev/zero", "")).contains("line 1", "limit");
  }

  @Test
  void watchRefreshesAndFollowsTheName() throws IOException {
    ok("create @f --type hll");
    BufferedReader reports = start(command("info @f --json --watch")).inputReader(UTF_8);
    assertThat(reports.readLine()).contains("\"count\":0");
    SketchFile.at(directory.resolve("f"))
        .replace(BloomFilter.spec(10, 0.01), next -> next.add("a"));
    assertThat(reports.lines().limit(5).anyMatch(report -> report.contains("\"count\":1")))
        .isTrue();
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
    SketchSpec<GrowingBloomFilter> spec = GrowingBloomFilter.spec(100_000, 1e-11).textKeys();
    int lines = Effort.of(100_000, 300_000);
    String all = numbers(0, lines);
    Files.writeString(directory.resolve("in"), all);
    Files.writeString(directory.resolve("other"), numbers(-lines, 0));
    List<GrowingBloomFilter> generations = new ArrayList<>(List.of(file.openOrCreate(spec)));
    start(command("dedup @f @in").redirectOutput(directory.resolve("out").toFile()));
    start(command("add @f @other"));
    while (generations.get(0).statistics().count() == 0 && started.get(0).isAlive()) {
      Thread.sleep(5);
    }
    while (generations.size() < 8 && started.stream().anyMatch(Process::isAlive)) {
      file.replace(spec, empty -> {});
      generations.add(file.openReadOnly(GrowingBloomFilter.class));
    }
    for (Process process : started) {
      assertThat(errors(process)).isEmpty();
      assertThat(process.waitFor()).isZero();
    }
    assertThat(Files.readString(directory.resolve("out")).equals(all)).isTrue();
    assertThat(
            IntStream.range(-lines, lines)
                .allMatch(i -> generations.stream().anyMatch(one -> one.mightContain("" + i))))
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
  void thePythonExampleOfTheManualWorks() throws Exception {
    assumeTrue(Files.isExecutable(PYTHON), "python3 is not installed");
    String launcher = String.join("' '", ChildJvm.command(List.of(), Main.class));
    Files.writeString(directory.resolve("shmsketch"), "#!/bin/sh\nexec '" + launcher + "' \"$@\"\n")
        .toFile()
        .setExecutable(true);
    DocExample example =
        DocExample.ofKind("python").stream()
            .filter(block -> block.page().endsWith("command.md"))
            .findFirst()
            .orElseThrow();
    Process python =
        start(
            new ProcessBuilder(PYTHON.toString(), "-c", example.code())
                .directory(directory.toFile()));
    assertThat(python.waitFor()).as(errors(python)).isZero();
    assertThat(ok("count @orders.sketch")).isEqualTo("1\n");
  }

  @Test
  void theDemoPassesItsChecks() {
    assertThat(ok("demo")).contains("killed", "ids lost:         0", "All checks passed.");
  }
}
