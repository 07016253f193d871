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
import java.util.function.Consumer;
import java.util.function.LongFunction;

/**
 * Times the command on large files as a shell runs it, start-up included, beside its peers. GNU
 * time measures each process's peak memory.
 */
public final class CommandSpeed {
  private static final String TABLE = "The command";
  private static final String AWK = "awk '!seen[$0]++'";
  private static final String SORT = "sort -u";
  private static final String DEDUP = "dedup, default filter";
  private static final String SORTED = ", lines nearly in order";
  private static final String FEW = ", a million lines";
  private static final String QUERY_ALONE = ", the query alone";

  private static final String BY = " by ";
  private static final String FIELD = "filter --field" + FEW;
  private static final String JSON = "filter --json-field" + FEW;
  private static final String VARIED = ", names that vary";

  private static final List<String> COLUMNS =
      List.of("time", "visitor", "page", "status", "millis", "endpoint");

  private static final List<String> SUMMARIZED =
      List.of("visitor", "page", "millis", "visitor by status", "millis by endpoint");
  private static final int LOG_LINES = 5_000_000;
  private static final int LINES = 10_000_000;
  private static final int FEW_LINES = 1_000_000;
  private static final int RUNS = 3;

  /** For rows whose ratio is near 1. */
  private static final int CLOSE_RUNS = 7;

  private static final String SIZED = "bloom --capacity 10M --fpp 1e-3";
  private static final String COUNT_MIN = "count-min --epsilon 1e-4 --delta 0.01";
  private static final String HEAVY = "heavy-hitters --threshold 0.001";
  private static final String CUCKOO = "cuckoo --capacity 10M";
  private static final String SET = "sorted-set --capacity 1M --max-key-bytes 20";

  private record Job(String name, String setUp, String command) {}

  private final Consumer<Result> results;

  private CommandSpeed(Consumer<Result> results) {
    this.results = results;
  }

  /** Returns the goals for time. */
  public static List<Goal> goals() {
    List<Goal> goals = new ArrayList<>();
    goals.add(goal(DEDUP, AWK, 10));
    goals.add(goal(DEDUP, SORT, 2));
    goals.add(goal(DEDUP + SORTED, SORT + SORTED, 2));
    for (String column : SUMMARIZED) {
      goals.add(goal("summarize, " + column, "DuckDB " + column, 1));
    }
    goals.add(goal(JSON, FIELD, 1 / 1.5));
    goals.add(goal(JSON + VARIED, FIELD, 1 / 1.5));
    return goals;
  }

  private static Goal goal(String row, String peer, double ratio) {
    return new Goal(Result.name(TABLE, row, "ms"), Result.name(TABLE, peer, "ms"), ratio);
  }

  /** Passes on each result as soon as it is measured. */
  public static void measure(Consumer<Result> results) throws Exception {
    try {
      CommandSpeed speed = new CommandSpeed(results);
      speed.dedup();
      speed.summarize();
      speed.eachType();
      speed.eachFormOfInput();
      speed.reports();
    } finally {
      Scratch.release();
    }
  }

  private void dedup() throws IOException, InterruptedException {
    // One line in ten is a repeat.
    write(
        "ids",
        LINES,
        n -> "/orders/" + HexFormat.of().toHexDigits(Keys.key(n % 10 == 9 ? n / 2 : n)));
    write("counted", LINES, n -> "key-" + n);
    write("other", LINES, Texts::notAscii);
    once(AWK, "$S --version", AWK + " ids");
    time(SORT, RUNS, "true", "env LC_ALL=C sort -u ids");
    time(DEDUP, RUNS, "true", "$S dedup file ids");
    time(SORT + SORTED, RUNS, "true", "env LC_ALL=C sort -u counted");
    time(DEDUP + SORTED, RUNS, "true", "$S dedup file counted");
    once(DEDUP + ", standard input", "true", "$S dedup file <ids");
    once("dedup, filter sized for 1e-3", create(SIZED), "$S dedup file ids");
    once("dedup, sized, not ASCII", create(SIZED), "$S dedup file other");
    if (Texts.hasWords()) {
      write("words", LINES, Texts::word);
      once(DEDUP + ", words", "true", "$S dedup file words");
    }
  }

  private void summarize() throws IOException, InterruptedException {
    write("log", LOG_LINES, CommandSpeed::logLine);
    Files.writeString(Scratch.file("summary.js"), DuckDbSummary.SCRIPT);
    boolean hasDuckDb = shell(DuckDbSummary.INSTALL) == 0;
    for (String job : SUMMARIZED) {
      String[] columns = job.split(BY, -1);
      String group = columns.length > 1 ? columns[1] : "";
      String options =
          " --field "
              + (COLUMNS.indexOf(columns[0]) + 1)
              + (group.isEmpty() ? "" : " --group-field " + (COLUMNS.indexOf(group) + 1));
      Job ours = new Job("summarize, " + job, "true", "$S summarize log" + options);
      if (!hasDuckDb) {
        byTurns(RUNS, ours);
      } else {
        Files.writeString(Scratch.file("query"), DuckDbSummary.query("log", columns[0], group));
        byTurns(CLOSE_RUNS, ours, new Job("DuckDB " + job, "true", "node summary.js query"));
        String millis = Files.readString(Scratch.file(DuckDbSummary.QUERY_TIME));
        results.accept(
            Result.inTable(TABLE, "DuckDB " + job + QUERY_ALONE, "ms", Double.parseDouble(millis)));
      }
    }
    if (!hasDuckDb) {
      System.err.println("DuckDB was not timed, because npm could not install it.");
    }
    time("summarize, no input (start-up)", RUNS, "true", "$S summarize /dev/null");
  }

  private void eachType() throws IOException, InterruptedException {
    write("numbers", LINES, n -> Long.toString(Keys.key(n) >> Integer.SIZE));
    write("weighted", LINES, n -> Texts.id(n % 100_000) + "\t" + n % 1500);
    once("filter", create(SIZED), "$S filter -v file ids");
    once("query, count-min", create(COUNT_MIN), "$S query file ids");
    once("query, not ASCII", create(SIZED), "$S query file other");
    for (String type : List.of(CUCKOO, COUNT_MIN, HEAVY, "stream-summary --capacity 1000", "hll")) {
      once("add, " + type.replaceFirst(" .*", ""), create(type), "$S add file ids");
    }
    once("add, count-min, weighted", create(COUNT_MIN), "$S add --weighted file weighted");
    once("add, range-count", create("range-count --bits 32 --epsilon 0.05"), "$S add file numbers");
    once("add, quantiles", create("quantiles"), "$S add file numbers");
    once("remove, cuckoo", create(CUCKOO) + " && $S add file ids", "$S remove file ids");
  }

  private void eachFormOfInput() throws IOException, InterruptedException {
    write("short", FEW_LINES, CommandSpeed::logLine);
    write(
        "csv",
        FEW_LINES + 1,
        n -> n == 0 ? String.join(",", COLUMNS) : fields(n, "%s,%s,%s,%s,%s,%s"));
    write(
        "quoted",
        FEW_LINES + 1,
        n -> n == 0 ? String.join(",", COLUMNS) : fields(n, "%s,'%s','%s',%s,%s,'%s'"));
    String object =
        "{'time':%s,'visitor':'%s','page':'%s','status':%s,'millis':%s,'endpoint':'%s'}";
    write("json", FEW_LINES, n -> fields(n, object));
    write("varied", FEW_LINES, n -> fields(n, object.replace("'page'", "'p" + n + "'")));
    write(
        "access",
        FEW_LINES,
        n -> fields(n, "%2$s - - [%1$s] 'GET %3$s HTTP/1.1' %4$s 512 '-' 'curl/8' %5$s"));
    write("scored", FEW_LINES, n -> Texts.id(n) + "\t" + (double) (Keys.key(n) >>> 40) / 100);
    String filter = "$S filter -v file ";
    once("filter" + FEW, create(SIZED), filter + "short");
    byTurns(
        CLOSE_RUNS,
        new Job(FIELD, create(SIZED), filter + "short --field 2"),
        new Job(JSON, create(SIZED), filter + "json --json-field /visitor"),
        new Job(JSON + VARIED, create(SIZED), filter + "varied --json-field /visitor"));
    once("filter --csv" + FEW, create(SIZED), filter + "csv --csv --field visitor");
    once("filter --csv, quoted" + FEW, create(SIZED), filter + "quoted --csv --field visitor");
    once("filter --log" + FEW, create(SIZED), filter + "access --log combined --field path");
    once("filter --regex" + FEW, create(SIZED), filter + "short --regex 'user-[0-9]+'");
    once("filter, gzipped" + FEW, create(SIZED) + " && gzip -1k short", filter + "short.gz");
    once("add, exact-set" + FEW, create("exact-set --capacity 1M"), "$S add file short --field 2");
    once("add, counters" + FEW, create("counters --capacity 1M"), "$S add file short --field 2");
    once(
        "add, quantiles per key" + FEW,
        create("quantiles --per-key"),
        "$S add file short --group-field 4 --field 5");
    once("add, sorted-set" + FEW, create(SET), "$S add file scored");
  }

  private void reports() throws IOException, InterruptedException {
    String filled = create(SIZED) + " && $S add file short";
    once("range" + FEW, create(SET) + " && $S add file scored", "$S range file");
    once("top, heavy-hitters", create(HEAVY) + " && $S add file short --field 3", "$S top file");
    once(
        "quantile",
        create("quantiles") + " && $S add file short --field 5",
        "$S quantile file 0.99");
    once("info, Bloom filter", filled, "$S info file");
    once("snapshot, Bloom filter", filled, "$S snapshot file copy");
    once("merge, Bloom filter", create(SIZED), "$S merge file copy");
    time("count, hll (start-up)", RUNS, create("hll"), "$S count file");
  }

  /** Puts the fields of a line of the log into a pattern, in which an apostrophe is a quote. */
  private static String fields(long n, String pattern) {
    return pattern.replace('\'', '"').formatted((Object[]) logLine(n).split("\t", -1));
  }

  /**
   * A million visitors come evenly, 100,000 pages and 200 endpoints by Zipf's law, and times have a
   * long tail.
   */
  private static String logLine(long n) {
    SplittableRandom random = new SplittableRandom(Keys.key(n));
    return String.join(
        "\t",
        Long.toString(1_700_000_000 + n / 50),
        "user-" + random.nextInt(1_000_000),
        "/page/" + (long) Math.pow(100_000, random.nextDouble()),
        n % 37 == 0 ? "404" : "200",
        Double.toString(Math.rint(1000 * Math.pow(1000, Math.pow(random.nextDouble(), 2))) / 1000),
        "/api/" + (long) Math.pow(200, random.nextDouble()));
  }

  private static void write(String name, int count, LongFunction<String> line) throws IOException {
    try (BufferedWriter lines = Files.newBufferedWriter(Scratch.file(name))) {
      for (long number = 0; number < count; number++) {
        lines.write(line.apply(number) + "\n");
      }
    }
  }

  private static String create(String type) {
    return "$S create file --type " + type;
  }

  /** Runs a command in the directory of the inputs, and returns its exit status. */
  private static int shell(String command) throws IOException, InterruptedException {
    ProcessBuilder shell = new ProcessBuilder("sh", "-c", command);
    shell.environment().put("S", Path.of("shmsketch").toAbsolutePath().toString());
    shell.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return shell
        .directory(Scratch.file(".").toFile())
        .redirectError(ProcessBuilder.Redirect.DISCARD)
        .start()
        .waitFor();
  }

  private void once(String name, String setUp, String command)
      throws IOException, InterruptedException {
    time(name, 1, setUp, command);
  }

  private void time(String name, int runs, String setUp, String command)
      throws IOException, InterruptedException {
    byTurns(runs, new Job(name, setUp, command));
  }

  /** The jobs take turns, so that a busy spell of the host slows them alike. */
  private void byTurns(int runs, Job... jobs) throws IOException, InterruptedException {
    double[][] millis = new double[jobs.length][runs];
    double[] kilobytes = new double[jobs.length];
    for (int run = 0; run < runs; run++) {
      for (int i = 0; i < jobs.length; i++) {
        SketchFile.at(Scratch.file("file")).delete();
        if (shell(jobs[i].setUp) != 0) {
          throw new IOException("this failed: " + jobs[i].setUp);
        }
        long start = System.nanoTime();
        shell("/usr/bin/time -o peak -f %M " + jobs[i].command + " | cat >/dev/null");
        millis[i][run] = (double) (System.nanoTime() - start) / 1e6;
        // After a failure the file is missing, or does not parse.
        kilobytes[i] = Double.parseDouble(Files.readString(Scratch.file("peak")));
        Files.delete(Scratch.file("peak"));
      }
    }
    for (int i = 0; i < jobs.length; i++) {
      results.accept(
          Result.inTable(TABLE, jobs[i].name, "ms", Result.median(Arrays.stream(millis[i]))));
      results.accept(Result.inTable(TABLE, jobs[i].name, "MB", kilobytes[i] / 1000));
    }
  }
}
