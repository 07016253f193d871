package io.shmsketch.cli.command.inspect;

import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.report.Inspection;
import io.shmsketch.cli.report.JsonReport;
import io.shmsketch.cli.report.PrometheusReport;
import io.shmsketch.cli.report.TextReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Reports the state of sketch files. Each report opens them anew, so it sees a replacement. */
@Command(
    name = "info",
    description =
        "Prints the parameters, fill, current error and health of a sketch, or of all in a directory.")
public final class InfoCommand extends Subcommand {
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  @Parameters(paramLabel = "FILE|DIR", description = "A sketch file, or a store.")
  private Path path = Path.of("");

  @Option(
      names = "--json",
      description = "Prints an object for a file, or an array for a directory.")
  private boolean json;

  @Option(names = "--prometheus", description = "Prints gauges in Prometheus's text format.")
  private boolean prometheus;

  @Option(names = "--check", description = "Exits with 1 unless every sketch is healthy.")
  private boolean check;

  @Option(names = "--watch", description = "Prints again every second.")
  private boolean watch;

  @Override
  protected boolean printsAsItGoes() {
    return watch;
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    if (prometheus && json) {
      throw Failure.usage("--prometheus does not go with --json");
    }
    if (watch && (check || prometheus)) {
      throw Failure.usage("--watch does not go with " + (check ? "--check" : "--prometheus"));
    }
    while (watch) {
      String report = layOut(inspect());
      streams
          .out()
          .text(streams.printsToTerminal() && !json ? CLEAR_SCREEN : "")
          .text(report)
          .flush();

      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
    }
    List<Inspection> found = inspect();
    streams.out().text(layOut(found)).flush();
    if (check) {
      requireHealthy(found);
    }
    long unreadable = found.stream().filter(file -> file.measurement() == null).count();
    if (unreadable > 0) {
      throw new Failure(unreadable + " of the " + found.size() + " files could not be read");
    }
  }

  /** A probe that is pointed at the wrong directory must not pass for ever. */
  private void requireHealthy(List<Inspection> found) {
    if (found.isEmpty()) {
      throw new Failure(path + " holds no file whose name ends in .sketch");
    }
    List<String> complaints = found.stream().flatMap(file -> file.complaint().stream()).toList();
    if (!complaints.isEmpty()) {
      throw new Failure(
          complaints.get(0)
              + (complaints.size() > 1 ? " (" + complaints.size() + " are not healthy)" : ""));
    }
  }

  private List<Inspection> inspect() throws IOException {
    return Files.isDirectory(path) ? Inspection.ofAll(path) : List.of(Inspection.of(path));
  }

  private String layOut(List<Inspection> found) {
    if (prometheus) {
      return PrometheusReport.of(found);
    }
    if (Files.isDirectory(path)) {
      return json ? JsonReport.array(found) : TextReport.table(found);
    }
    return json ? JsonReport.of(found.get(0)) : TextReport.of(found.get(0));
  }
}
