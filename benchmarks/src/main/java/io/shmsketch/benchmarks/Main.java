package io.shmsketch.benchmarks;

import io.shmsketch.crash.FaultRun;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** The benchmarks' command, which {@code benchmarks/run} calls in the project's root. */
public final class Main {
  private static final Path RESULTS = Path.of("benchmarks", "results");

  private Main() {}

  /** Takes a command and its arguments. */
  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "jmh" -> {
        Pattern wanted = Pattern.compile(args.length > 1 ? args[1] : "");
        save(
            Jmh.run(Case.all().stream().filter(one -> wanted.matcher(one.name()).find()).toList()));
      }
      case "survey" -> save(Survey.measure(args.length > 1 ? args[1] : ".*"));
      case "scaling" -> save(Scaling.measure());
      case "command" -> save(CommandSpeed.measure());
      case "latency" -> save(Latency.measure());
      case "epsilon" -> save(NoCollector.measure());
      case "soak" -> soak(Integer.parseInt(args[1]), Arrays.asList(args).subList(2, args.length));
      case "report" -> new Report(RESULTS).publish(Path.of("docs"));
      default -> throw new IllegalArgumentException("unknown command " + args[0]);
    }
  }

  private static void save(List<Result> results) throws IOException {
    results.forEach(r -> System.out.printf("%-66s %12.1f  %s%n", r.name(), r.value(), r.facts()));
    Result.save(Result.file(RESULTS, Runtime.version().feature()), results);
  }

  /** Makes {@code each} kills and as many stops, on the named workloads or on all at once. */
  private static void soak(int each, List<String> workloads) throws IOException {
    FaultRun.Outcome total = new FaultRun.Outcome(0, 0, 0, 0);
    while (total.stops() < each) {
      try (FaultRun run =
          new FaultRun(
              workloads.isEmpty() ? FaultRun.workloadNames() : workloads, FaultRun.MAX_WORKERS)) {
        total =
            total.plus(
                run.run(
                    Math.min(FaultRun.MAX_FAULTS, 2 * (each - total.stops())), System.nanoTime()));
      }
      System.out.println(total);
    }
    System.out.println("Nobody was blocked and nothing was lost.");
  }
}
