package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Sketch;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.store.SketchFile;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Commands that answer as they read, use several threads, and outlive their sketch. */
class StreamingTest extends CommandFixture {
  /** A command that runs beside the test, at the other end of two pipes. */
  private final class Running implements AutoCloseable {
    private final Pipe questions = Pipe.open();
    private final Pipe answers = Pipe.open();
    private final BufferedReader reader =
        new BufferedReader(Channels.newReader(answers.source(), UTF_8));
    private final CompletableFuture<Result> result;

    Running(String line) throws IOException {
      result =
          CompletableFuture.supplyAsync(
              () ->
                  run(
                      line,
                      Channels.newInputStream(questions.source()),
                      Channels.newOutputStream(answers.sink())),
              task -> new Thread(task).start());
    }

    void send(String text) throws IOException {
      Channels.newOutputStream(questions.sink()).write(text.getBytes(UTF_8));
    }

    String ask(String text) throws IOException {
      send(text);
      return reader.readLine();
    }

    @Override
    public void close() throws IOException {
      questions.sink().close();
      result.join();
      answers.sink().close();
    }
  }

  @ParameterizedTest
  @CsvSource({"query,false,false", "add,ok,ok", "dedup,true,false", "filter,false,false"})
  void aCoprocessAnswersEveryLine(String command, String first, String second) throws IOException {
    ok("create @f --type growing-bloom --capacity 10 --fpp 1e-6");
    try (Running running = new Running(command + " @f --coprocess --json-field /k")) {
      assertThat(running.ask("\n")).isEqualTo("error: the line is blank");
      assertThat(running.ask("{\"k\":1}\n")).isEqualTo(first);
      assertThat(running.ask(" \t\r\n")).isEqualTo("error: the line is blank");
      assertThat(running.ask("{\"k\":\n")).startsWith("error: its JSON");
      assertThat(running.ask("x".repeat(1_100_000) + "\n")).startsWith("error: it is longer");
      assertThat(running.ask("{\"k\":1}\n")).isEqualTo(second);
    }
  }

  @Test
  void outputIsFlushedWheneverInputPauses() throws IOException {
    for (String line : List.of("dedup @f", "filter @f")) {
      try (Running running = new Running(line)) {
        assertThat(running.ask("one\ntw")).isEqualTo("one");
      }
    }
  }

  @Test
  void flushedGzipIsAnsweredBeforeItsMemberEnds() throws IOException {
    try (Running running = new Running("dedup @f");
        OutputStream gzip =
            new GZIPOutputStream(Channels.newOutputStream(running.questions.sink()), true)) {
      for (String key : List.of("one", "two")) {
        gzip.write((key + "\n").getBytes(UTF_8));
        gzip.flush();
        assertThat(running.reader.readLine()).isEqualTo(key);
      }
    }
  }

  @Test
  void runningCommandsFollowTheNameAcrossAReplace() throws IOException {
    ok("create @f --type bloom --capacity 100 --fpp 1e-6");
    ok("create @growing --type growing-bloom --capacity 5000 --fpp 1e-9 --keys long");
    ok("create @counts --type count-min --epsilon 0.01 --delta 0.01");
    ok("add @growing", "2");
    ok("add @counts --weighted", "a\t7");
    try (Running query = new Running("query @f");
        Running filter = new Running("filter @f");
        Running dedup = new Running("dedup @f")) {
      assertThat(dedup.ask("1\n")).isEqualTo("1");
      assertThat(query.ask("1\n")).isEqualTo("1\ttrue");
      assertThat(filter.ask("2\n1\n")).isEqualTo("1");

      ok("replace @f @growing");
      assertThat(query.ask("1\n")).isEqualTo("1\tfalse");
      assertThat(filter.ask("1\n2\n")).isEqualTo("2");
      assertThat(dedup.ask("2\n1\n")).isEqualTo("1");

      ok("replace @f @counts");
      assertThat(query.ask("a\n")).isEqualTo("a\t7");
      filter.send("a\n");
      assertThat(filter.result.join().err())
          .contains("line 5", "filter needs", "4 lines were read");

      ok("delete @f");
      query.send("a\n");
      assertThat(query.result.join().err()).contains("line 4", "no such file");
    }
  }

  /** Repeats follow their first record closely, so they are often in the next thread's block. */
  @Test
  void dedupOnSeveralThreadsPrintsTheFirstRecordOfEachKeyInOrder() {
    SplittableRandom random = new SplittableRandom(1);
    StringBuilder input = new StringBuilder();
    StringBuilder expected = new StringBuilder();
    Set<Integer> seen = new HashSet<>();
    for (int i = 0; i < 200_000; i++) {
      int key = i / 2 + random.nextInt(3000);
      String record = i + "\t" + key + "\n";
      input.append(i % 50_000 == 0 ? "bad\n" : "").append(record);
      expected.append(seen.add(key) ? record : "");
    }
    ok("create @f --type growing-bloom --capacity 1000 --fpp 1e-10");
    assertThat(ok("dedup @f --field 2 --skip-bad", input.toString()).contentEquals(expected))
        .isTrue();
  }

  @Test
  void dedupSizesANewFilterForTheLinesOfItsFiles() throws IOException {
    Files.writeString(directory.resolve("in"), "a\n".repeat(600_000));
    assertThat(ok("dedup @f @in @in")).isEqualTo("a\n");
    assertThat(ok("dedup @g", "a\n")).isEqualTo("a\n");
    assertThat(capacityOf("f")).isEqualTo(1_350_000L);
    assertThat(capacityOf("g")).isEqualTo(1_000_000L);
  }

  private Number capacityOf(String name) throws IOException {
    try (Sketch filter = SketchFile.at(directory.resolve(name)).openReadOnly(Sketch.class)) {
      return Objects.requireNonNull(filter.spec().parameters().get("capacity"));
    }
  }

  @Test
  void theRunThatMakesAPerKeyFileBalloonSaysSoAtOnce() {
    ok("create @f --type hll --precision 18 --per-key");
    assertThat(run("add @f", numbers(0, 200).replace("\n", "\tk\n")).err()).isEmpty();
    assertThat(run("add @f", numbers(0, 300).replace("\n", "\tk\n")).err())
        .hasLineCount(1)
        .contains("grown to 64.", "256 groups", "a field with fewer values");
    assertThat(run("add @f", "one more\tk\n").err()).isEmpty();
  }

  @Test
  void aRoundingErrorIsCountedAsZero() {
    ok("create @q --type quantiles");
    ok("add @q", Double.toString(0.1 + 0.2 - 0.3));
    assertThat(ok("quantile @q 1")).isEqualTo("1\t0\n");
  }

  @Test
  void aRefusedValueCreatesNoGroup() {
    ok("create @q --type quantiles --per-key --no-negatives");
    ok("add @q --skip-bad", "a\t1\nb\t-5\n");
    assertThat(ok("count @q")).isEqualTo("a\t1\n");
  }

  @Test
  void dedupRecordsNothingPastABadRecord() {
    String input = numbers(0, 30_000) + "bad\n" + numbers(30_000, 60_000);
    Result result = run("dedup @f --keys long", input.getBytes(UTF_8));
    assertThat(result.err()).contains("line 30001", "30000 lines were applied");
    assertThat(result.out().equals(numbers(0, 30_000))).isTrue();
    assertThat(ok("filter @f", numbers(30_000, 60_000))).isEmpty();
  }

  @Test
  void dedupPrintsAllThatItRecordedWhenAGrowingFilterReachesItsLimit() {
    ok("create @f --type growing-bloom --capacity 30k --fpp 1e-9 --max-bytes 500k");
    Result result = run("dedup @f", numbers(0, 90_000).getBytes(UTF_8));
    int line = Integer.parseInt(result.err().replaceAll("(?s).*, line (\\d+): .*limit.*", "$1"));
    assertThat(result.out().equals(numbers(0, line - 1))).isTrue();
    assertThat(ok("filter @f", numbers(0, 90_000)).equals(result.out())).isTrue();
  }

  @Test
  void dedupRecordsABoundedNumberOfLinesAheadOfItsOutput() throws IOException {
    GrowingBloomFilter seen =
        SketchFile.at(directory.resolve("f"))
            .openOrCreate(GrowingBloomFilter.spec(100_000, 1e-9).textKeys());
    OutputStream slow =
        new OutputStream() {
          int lines;

          @Override
          public void write(int c) {
            if (c == '\n' && ++lines % 20_000 == 0) {
              LockSupport.parkNanos(30_000_000);
              assertThat(seen.mightContain(Integer.toString(lines + 8192))).isFalse();
            }
          }
        };
    try (seen) {
      byte[] input = numbers(0, 100_000).getBytes(UTF_8);
      assertThat(run("dedup @f", new ByteArrayInputStream(input), slow).status()).isZero();
      assertThat(seen.mightContain("99999")).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "counters,add @f --weighted",
    "sorted-set,add @f --increment",
    "stream-summary,add @f --weighted"
  })
  void noRecordIsLostOrDoubledByResizesInTheMiddleOfABatch(String type, String add) {
    ok("create @f --capacity 200 --type " + type);
    String input = numbers(0, 100).replace("\n", "\t1\n").repeat(400);
    CompletableFuture<String> adding =
        CompletableFuture.supplyAsync(() -> ok(add, input), task -> new Thread(task).start());
    for (int capacity = 201; capacity < 210 && !adding.isDone(); capacity++) {
      ok("resize @f --capacity " + capacity);
    }
    adding.join();
    assertThat(ok("query @f", numbers(0, 100))).isEqualTo(numbers(0, 100).replace("\n", "\t400\n"));
  }
}
