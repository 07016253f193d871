package io.shmsketch.benchmarks;

import io.shmsketch.store.SketchFile;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** The command on ten million lines, start-up included, beside awk. Needs GNU time. */
final class CommandSpeed {
  private static final int LINES = 10_000_000;
  private static final int RUNS = 3;

  private final List<Result> results = new ArrayList<>();

  private CommandSpeed() {}

  static List<Result> measure() throws Exception {
    try (BufferedWriter lines = Files.newBufferedWriter(Scratch.file("lines"))) {
      for (long line = 0; line < LINES; line++) { // one in ten is a repeat
        lines.write(
            "/orders/"
                + HexFormat.of().toHexDigits(Keys.key(line % 10 == 9 ? line / 2 : line))
                + "\n");
      }
    }
    CommandSpeed speed = new CommandSpeed();
    speed.time("awk '!seen[$0]++'", "", "awk '!seen[$0]++' $lines");
    speed.time("dedup, default filter", "", "./shmsketch dedup $file $lines");
    speed.time(
        "dedup, filter sized for 1e-3",
        "bloom --capacity 10M --fpp 1e-3",
        "./shmsketch dedup $file $lines");
    speed.time("filter", "bloom --capacity 10M --fpp 1e-3", "./shmsketch filter -v $file $lines");
    speed.time(
        "query, count-min",
        "count-min --epsilon 1e-4 --delta 0.01",
        "./shmsketch query $file $lines");
    for (String type :
        List.of(
            "cuckoo --capacity 10M",
            "count-min --epsilon 1e-4 --delta 0.01",
            "heavy-hitters --threshold 0.001",
            "stream-summary --capacity 1000",
            "hll")) {
      speed.time("add, " + type.replaceFirst(" .*", ""), type, "./shmsketch add $file $lines");
    }
    speed.time("count, hll (start-up)", "hll", "./shmsketch count $file");
    Scratch.release();
    return speed.results;
  }

  private void time(String name, String type, String command)
      throws IOException, InterruptedException {
    double[] seconds = new double[command.startsWith("awk") ? 1 : RUNS]; // awk takes half a minute
    double kilobytes = 0;
    for (int run = 0; run < seconds.length; run++) {
      SketchFile.at(Scratch.file("file")).delete();
      String create = type.isEmpty() ? "" : "./shmsketch create $file --type " + type + " && ";
      ProcessBuilder shell =
          new ProcessBuilder(
              "sh",
              "-c",
              create + "/usr/bin/time -o $times -f '%e %M' " + command + " | cat >/dev/null");
      for (String file : List.of("file", "lines", "times")) {
        shell.environment().put(file, Scratch.file(file).toString());
      }
      shell.environment().put("JAVA_HOME", System.getProperty("java.home"));
      shell.redirectError(ProcessBuilder.Redirect.DISCARD).start().waitFor();
      String[] fields =
          Files.readString(Scratch.file("times"))
              .strip()
              .split(" ", -1); // a failure does not parse
      Files.delete(Scratch.file("times"));
      seconds[run] = Double.parseDouble(fields[0]);
      kilobytes = Double.parseDouble(fields[1]);
    }
    Arrays.sort(seconds);
    results.add(new Result("Command: " + name + ", ms", 1000 * seconds[seconds.length / 2], ""));
    results.add(new Result("Command: " + name + ", MB", kilobytes / 1000, ""));
  }
}
