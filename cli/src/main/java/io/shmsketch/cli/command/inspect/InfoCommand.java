package io.shmsketch.cli.command.inspect;

import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.report.Inspection;
import io.shmsketch.cli.report.JsonReport;
import io.shmsketch.cli.report.PrometheusReport;
import io.shmsketch.cli.report.TextReport;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.store.Commit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Reports the state of sketch files. Each report opens them anew, so it sees a replacement. */
public final class InfoCommand extends Subcommand {
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  private final Argument<Path> path =
      usage.operand(Path.class, "FILE|DIR", "A sketch file, or a store.").required();

  private final Argument<Boolean> json =
      usage.flag("--json", "Prints an object for a file, or an array for a directory.");

  private final Argument<Boolean> prometheus =
      usage.flag("--prometheus", "Prints gauges in Prometheus's text format.");

  private final Argument<Boolean> check =
      usage.flag("--check", "Exits with 1 unless every sketch is healthy.");

  private final Argument<Boolean> watch = usage.flag("--watch", "Prints again every second.");

  public InfoCommand() {
    super(
        "Prints the parameters, fill, current error and health of a sketch, or of all in a directory.");
  }

  @Override
  protected boolean printsAsItGoes() {
    return watch.isGiven();
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    if (prometheus.isGiven() && json.isGiven()) {
      throw Failure.usage("--prometheus does not go with --json");
    }
    if (watch.isGiven() && (check.isGiven() || prometheus.isGiven())) {
      throw Failure.usage(
          "--watch does not go with " + (check.isGiven() ? "--check" : "--prometheus"));
    }
    while (watch.isGiven()) {
      String report = layOut(inspect());
      streams
          .out()
          .text(streams.printsToTerminal() && !json.isGiven() ? CLEAR_SCREEN : "")
          .text(report)
          .flush();
      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
    }
    List<Inspection> found = inspect();
    streams.out().text(layOut(found)).flush();
    if (check.isGiven()) {
      requireHealthy(found);
    }
    int unreadable = 0;
    for (Inspection file : found) {
      unreadable += file.measurement() == null ? 1 : 0;
    }
    if (unreadable > 0) {
      throw new Failure(unreadable + " of the " + found.size() + " files could not be read");
    }
  }

  /** A probe that is pointed at the wrong directory must not pass for ever. */
  private void requireHealthy(List<Inspection> found) {
    if (found.isEmpty()) {
      throw new Failure(path.get() + " holds no file whose name ends in .sketch");
    }
    List<String> complaints = found.stream().flatMap(file -> file.complaint().stream()).toList();
    if (!complaints.isEmpty()) {
      throw new Failure(
          complaints.get(0)
              + (complaints.size() > 1 ? " (" + complaints.size() + " are not healthy)" : ""));
    }
  }

  private List<Inspection> inspect() throws IOException {
    return Files.isDirectory(path.get())
        ? Inspection.ofAll(path.get())
        : List.of(Inspection.of(path.get()));
  }

  private String layOut(List<Inspection> found) throws IOException {
    Optional<Commit> commit = Inspection.lastCommitOf(path.get());
    if (prometheus.isGiven()) {
      return PrometheusReport.of(found, commit);
    }
    if (Files.isDirectory(path.get())) {
      return json.isGiven() ? JsonReport.array(found, commit) : TextReport.table(found, commit);
    }
    return json.isGiven()
        ? JsonReport.of(found.get(0), commit)
        : TextReport.of(found.get(0), commit);
  }
}
