package io.shmsketch.cli.command.inspect;

import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.report.Inspection;
import io.shmsketch.cli.report.MetricsReport;
import io.shmsketch.cli.report.MetricsReport.Options;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.cli.usage.Argument;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Prints what sketches hold, for Prometheus. */
public final class MetricsCommand extends Subcommand {
  private static final int MOST_SERIES = 1_000_000;

  private final Argument<Path> path =
      usage.operand(Path.class, "FILE|DIR", "A sketch file, or a store.").required();

  private final Argument<String> maxSeries =
      usage.option(
          "--max-series",
          "N",
          "The most series for what one file holds; 10,000 by default. The busiest keys are kept.");

  private final Argument<String> top =
      usage.option("--top", "K", "How many keys of a sketch of top keys to print; 10 by default.");

  private final Argument<String> buckets =
      usage.option(
          "--buckets",
          "EDGES",
          "The upper edges of each histogram's buckets, such as 0.1,0.25,1. By default they follow the values.");

  public MetricsCommand() {
    super("Prints what a sketch holds, or all in a directory, in Prometheus's text format.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    Options options =
        new Options(
            countOf("max-series", maxSeries, Options.DEFAULT.maxSeries()),
            countOf("top", top, Options.DEFAULT.top()),
            buckets.isGiven()
                ? parseOption("buckets", buckets.get(), MetricsCommand::edges)
                : List.of());
    MetricsReport report = new MetricsReport(path.get(), options);
    streams.out().text(report.text()).flush();
    for (Inspection file : report.inspections()) {
      long keys = report.keysLeftOutOf(file);
      if (keys > 0) {
        streams.say(
            "%s: left out the %s least busy of its keys, to stay within %s series; --max-series raises that"
                .formatted(
                    file.file(), Numbers.grouped(keys), Numbers.grouped(options.maxSeries())));
      }
    }
    for (Inspection file : report.inspections()) {
      if (file.measurement() == null) {
        throw new Failure(file.problem());
      }
    }
  }

  private static int countOf(String name, Argument<String> option, int otherwise) {
    return option.isGiven()
        ? parseOption(
            name,
            option.get(),
            text -> (int) Numbers.inRange("it", Numbers.integer(text), 1, MOST_SERIES))
        : otherwise;
  }

  private static List<Double> edges(String list) {
    return Arrays.stream(list.split(",", -1))
        .map(edge -> Numbers.real(edge.strip()) + 0.0) // This makes -0 the same as 0.
        .sorted()
        .distinct()
        .toList();
  }
}
