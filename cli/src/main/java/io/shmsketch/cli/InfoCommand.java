package io.shmsketch.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "info",
    description =
        "Prints the parameters, fill, current error and health of a sketch, or of all in a directory.")
final class InfoCommand extends Subcommand {
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  @Parameters(paramLabel = "FILE|DIR", description = "A sketch file, or a store.")
  private Path path = Path.of("");

  @Option(
      names = "--json",
      description = "Prints an object for a file, or an array for a directory.")
  private boolean json;

  @Option(names = "--watch", description = "Prints again every second.")
  private boolean watch;

  @Override
  boolean printsAsItGoes() {
    return watch;
  }

  @Override
  void run(Streams streams, Progress progress) throws IOException {
    while (watch) {
      String report = report();
      streams
          .out()
          .text(streams.printsToTerminal() && !json ? CLEAR_SCREEN : "")
          .text(report)
          .flush();
      System.gc(); // before Java 22, this is what unmaps the files just read
      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
    }
    streams.out().text(report());
  }

  private String report() throws IOException {
    if (Files.isDirectory(path)) {
      return json ? JsonReport.array(Reading.ofAll(path)) : TextReport.table(Reading.ofAll(path));
    }
    return json ? JsonReport.of(Reading.of(path)) : TextReport.of(Reading.of(path));
  }
}
