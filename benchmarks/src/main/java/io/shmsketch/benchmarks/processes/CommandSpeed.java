package io.shmsketch.benchmarks.processes;

import io.shmsketch.benchmarks.report.Goal;
import io.shmsketch.benchmarks.report.Result;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.setup.Texts;
import io.shmsketch.store.SketchFile;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.stream.Collectors;

/**
 * Times the command on large files as a shell runs it, start-up included, beside its peers. GNU
 * time measures each process and its peak memory.
 */
public final class CommandSpeed {
  private static final String TABLE = "The command";
  private static final String AWK = "awk '!seen[$0]++'";
  private static final String SORT = "sort -u";
  private static final String DEDUP = "dedup, default filter";
  private static final String SORTED = ", lines nearly in order";
  private static final String QUERY_ALONE = ", the query alone";

  /** The columns of the log, of which the first and the fourth are not summarized. */
  private static final List<String> COLUMNS =
      List.of("time", "visitor", "page", "status", "millis");

  private static final List<String> SUMMARIZED = List.of("visitor", "page", "millis");
  private static final int LOG_LINES = 5_000_000;
  private static final int LINES = 10_000_000;
  private static final int MEMBERS = 1_000_000;
  private static final int RUNS = 3;
  private static final String SIZED = "bloom --capacity 10M --fpp 1e-3";
  private static final String COUNT_MIN = "count-min --epsilon 1e-4 --delta 0.01";
  private static final String CUCKOO = "cuckoo --capacity 10M";
  private static final String SET = "sorted-set --capacity 1M --max-key-bytes 20";

  private final List<Result> results = new ArrayList<>();

  private CommandSpeed() {}

  /** Returns the goals for time and for memory. */
  public static List<Goal> goals() {
    List<Goal> goals = new ArrayList<>();
    for (String row : List.of(DEDUP, "dedup, filter sized for 1e-3")) {
      goals.add(goal(row, AWK, "ms", 10));
      goals.add(goal(row, AWK, "MB", 10));
    }
    goals.add(goal(DEDUP, SORT, "ms", 2));
    goals.add(goal(DEDUP + SORTED, SORT + SORTED, "ms", 2));
    for (String column : SUMMARIZED) {
      goals.add(goal("summarize, " + column, "DuckDB " + column, "ms", 1));
    }
    return goals;
  }

  private static Goal goal(String row, String peer, String column, double ratio) {
    return new Goal(Result.name(TABLE, row, column), Result.name(TABLE, peer, column), ratio);
  }

  public static List<Result> measure() throws Exception {
    // One line in ten is a repeat.
    write(
        "ids",
        LINES,
        n -> "/orders/" + HexFormat.of().toHexDigits(Keys.key(n % 10 == 9 ? n / 2 : n)));
    write("counted", LINES, n -> "key-" + n);
    write("log", LOG_LINES, CommandSpeed::logLine);
    write("other", LINES, Texts::notAscii);
    write("numbers", LINES, n -> Long.toString(Keys.key(n) >> Integer.SIZE));
    write("weighted", LINES, n -> Texts.id(n % 100_000) + "\t" + n % 1500);
    write("scored", MEMBERS, n -> Texts.id(n) + "\t" + (double) (Keys.key(n) >>> 40) / 100);

    CommandSpeed speed = new CommandSpeed();
    speed.time(AWK, "$S --version", AWK + " ids");
    speed.time(SORT, "true", "env LC_ALL=C sort -u ids");
    speed.time(DEDUP, "true", "$S dedup file ids");
    speed.time(SORT + SORTED, "true", "env LC_ALL=C sort -u counted");
    speed.time(DEDUP + SORTED, "true", "$S dedup file counted");
    for (String column : SUMMARIZED) {
      speed.summarize(column);
    }
    speed.time("summarize, no input (start-up)", "true", "$S summarize /dev/null");
    speed.time("dedup, filter sized for 1e-3", create(SIZED), "$S dedup file ids");
    speed.time("dedup, sized, not ASCII", create(SIZED), "$S dedup file other");
    speed.time("filter", create(SIZED), "$S filter -v file ids");
    speed.time("query, count-min", create(COUNT_MIN), "$S query file ids");
    for (String type :
        List.of(
            CUCKOO,
            COUNT_MIN,
            "heavy-hitters --threshold 0.001",
            "stream-summary --capacity 1000",
            "hll")) {
      speed.time("add, " + type.replaceFirst(" .*", ""), create(type), "$S add file ids");
    }
    speed.time("add, count-min, weighted", create(COUNT_MIN), "$S add --weighted file weighted");
    speed.time(
        "add, range-count", create("range-count --bits 32 --epsilon 0.05"), "$S add file numbers");
    speed.time("remove, cuckoo", create(CUCKOO) + " && $S add file ids", "$S remove file ids");
    speed.time("add, sorted-set, a million lines", create(SET), "$S add file scored");
    speed.time("range, a million lines", create(SET) + " && $S add file scored", "$S range file");
    speed.time("count, hll (start-up)", create("hll"), "$S count file");
    if (Texts.hasWords()) {
      write("words", LINES, Texts::word);
      speed.time("dedup, default filter, words", "true", "$S dedup file words");
    }
    Scratch.release();
    return speed.results;
  }

  /** A million visitors come evenly, 100,000 pages by Zipf's law, and times have a long tail. */
  private static String logLine(long n) {
    SplittableRandom random = new SplittableRandom(Keys.key(n));
    return String.join(
        "\t",
        Long.toString(1_700_000_000 + n / 50),
        "user-" + random.nextInt(1_000_000),
        "/page/" + (long) Math.pow(100_000, random.nextDouble()),
        n % 37 == 0 ? "404" : "200",
        Double.toString(Math.rint(1000 * Math.pow(1000, Math.pow(random.nextDouble(), 2))) / 1000));
  }

  private void summarize(String column) throws IOException, InterruptedException {
    time(
        "summarize, " + column,
        "true",
        "$S summarize log --field " + (COLUMNS.indexOf(column) + 1));
    time(
        "DuckDB " + column,
        "true",
        "$JAVA_HOME/bin/java " + DuckDbSummary.class.getName() + " log " + column);
    double millis = Double.parseDouble(Files.readString(Scratch.file(DuckDbSummary.QUERY_TIME)));
    results.add(Result.inTable(TABLE, "DuckDB " + column + QUERY_ALONE, "ms", millis));
  }

  private static void write(String name, int count, LongFunction<String> line) throws IOException {
    try (BufferedWriter lines = Files.newBufferedWriter(Scratch.file(name))) {
      for (long number = 0; number < count; number++) {
        lines.write(line.apply(number) + "\n");
      }
    }
  }

  private static String absoluteClassPath() {
    return Arrays.stream(System.getProperty("java.class.path").split(":", -1))
        .map(entry -> Path.of(entry).toAbsolutePath().toString())
        .collect(Collectors.joining(":"));
  }

  private static String create(String type) {
    return "$S create file --type " + type;
  }

  private void time(String name, String setUp, String command)
      throws IOException, InterruptedException {
    double[] seconds = new double[command.startsWith("awk") ? 1 : RUNS]; // awk takes half a minute
    double kilobytes = 0;
    for (int run = 0; run < seconds.length; run++) {
      SketchFile.at(Scratch.file("file")).delete();
      ProcessBuilder shell =
          new ProcessBuilder(
              "sh",
              "-c",
              setUp + " && /usr/bin/time -o times -f '%e %M' " + command + " | cat >/dev/null");
      shell.environment().put("S", Path.of("shmsketch").toAbsolutePath().toString());
      shell.environment().put("CLASSPATH", absoluteClassPath());
      shell.environment().put("JAVA_HOME", System.getProperty("java.home"));
      shell
          .directory(Scratch.file(".").toFile())
          .redirectError(ProcessBuilder.Redirect.DISCARD)
          .start()
          .waitFor();
      // After a failure the file is missing, or does not parse.
      String[] fields = Files.readString(Scratch.file("times")).strip().split(" ", -1);
      Files.delete(Scratch.file("times"));
      seconds[run] = Double.parseDouble(fields[0]);
      kilobytes = Double.parseDouble(fields[1]);
    }
    results.add(Result.inTable(TABLE, name, "ms", 1000 * Result.median(Arrays.stream(seconds))));
    results.add(Result.inTable(TABLE, name, "MB", kilobytes / 1000));
  }
}
