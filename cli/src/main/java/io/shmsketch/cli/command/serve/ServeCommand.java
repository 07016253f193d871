package io.shmsketch.cli.command.serve;

import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.server.ServerOptions;
import io.shmsketch.server.SketchServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Serves a store until a signal ends the process. */
public final class ServeCommand extends Subcommand {
  private static final int MAX_PORT = 65_535;
  private static final int MAX_PASSWORD_FILE_BYTES = 4096;

  private final Argument<Path> directory =
      usage.operand(Path.class, "DIR", "The store. It is created if need be.").required();
  private final Argument<Path> socket =
      usage.option(
          Path.class, "--socket", "PATH", "The Unix socket. The default is DIR/serve.sock.");
  private final Argument<String> port =
      usage.option("--port", "N", "Listen on this TCP port too. With 0, any free one.");
  private final Argument<String> bind =
      usage.option("--bind", "ADDRESS", "The address of both ports. The default is loopback.");
  private final Argument<Path> passwordFile =
      usage.option(Path.class, "--password-file", "F", "A file that holds the clients' password.");
  private final Argument<Boolean> noPassword =
      usage.flag("--no-password", "Let anyone who can reach the TCP port use the store.");
  private final Argument<Path> snapshots =
      usage.option(Path.class, "--snapshots", "DIR", "Restore from here, and checkpoint to here.");
  private final Argument<String> checkpointEvery =
      usage.option(
          "--checkpoint-every", "TIME", "The time between checkpoints. The default is 10s.");
  private final Argument<String> metricsPort =
      usage.option("--metrics-port", "N", "Serve what `metrics` prints, over HTTP at /metrics.");
  private final Argument<String> maxClients =
      usage.option("--max-clients", "N", "How many clients may connect. The default is 10000.");
  private final Argument<String> maxOpen =
      usage.option("--max-open", "N", "How many sketches stay open. The default is 4096.");

  public ServeCommand() {
    super("Serves a store to Redis clients, while JVMs go on using its files.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    // Netty would look for a network card to number its channels, and warn if there is none.
    System.setProperty("io.netty.machineId", "00:00:00:00:00:00");
    ServerOptions options = options();
    InetSocketAddress metricsAddress =
        metricsPort.isGiven() ? address("metrics-port", metricsPort) : null;
    try (SketchServer server = SketchServer.start(options);
        MetricsPort metrics =
            metricsAddress == null ? null : new MetricsPort(metricsAddress, directory.get())) {
      Thread onSignal = new Thread(() -> Runtime.getRuntime().halt(stop(server, streams)));
      Runtime.getRuntime().addShutdownHook(onSignal);
      streams.say(
          "serving "
              + directory.get()
              + " on "
              + server.socket()
              + server.address().map(address -> " and " + spell(address)).orElse("")
              + (metrics == null ? "" : ", with metrics on " + spell(metrics.address())));
      try {
        server.await();
      } catch (IOException | InterruptedException e) {
        Runtime.getRuntime().removeShutdownHook(onSignal);
        throw new Failure(Failure.describe(e));
      }
    }
  }

  /** Returns the exit status. Left to itself, the JVM would report even a clean stop as 143. */
  private static int stop(SketchServer server, Streams streams) {
    try {
      server.close();
      return 0;
    } catch (IOException | RuntimeException e) {
      streams.say(Failure.describe(e));
      return Failure.FAILED;
    }
  }

  private ServerOptions options() throws IOException {
    requireConsistent();
    ServerOptions options = new ServerOptions(directory.get());
    if (socket.isGiven()) {
      options.socket(socket.get());
    }
    if (port.isGiven()) {
      options.tcp(address("port", port));
    }
    if (passwordFile.isGiven()) {
      options.password(readPassword(passwordFile.get()));
    }
    if (noPassword.isGiven()) {
      options.withoutPassword();
    }
    if (snapshots.isGiven()) {
      options.snapshots(snapshots.get());
    }
    if (checkpointEvery.isGiven()) {
      parseOption(
          "checkpoint-every",
          checkpointEvery.get(),
          text -> options.checkpointEvery(Duration.ofMillis(Numbers.millis(text))));
    }
    if (maxClients.isGiven()) {
      options.maxClients(number("max-clients", maxClients, 1, Integer.MAX_VALUE));
    }
    if (maxOpen.isGiven()) {
      options.maxOpenSketches(number("max-open", maxOpen, 1, Integer.MAX_VALUE));
    }
    return options;
  }

  private void requireConsistent() {
    if (port.isGiven() && !passwordFile.isGiven() && !noPassword.isGiven()) {
      throw Failure.usage("--port needs --password-file, or --no-password to do without");
    }
    if (passwordFile.isGiven() && noPassword.isGiven()) {
      throw Failure.usage("--password-file and --no-password contradict each other");
    }
    if (bind.isGiven() && !port.isGiven() && !metricsPort.isGiven()) {
      throw Failure.usage("--bind needs --port or --metrics-port");
    }
    if (checkpointEvery.isGiven() && !snapshots.isGiven()) {
      throw Failure.usage("--checkpoint-every needs --snapshots");
    }
  }

  private InetSocketAddress address(String option, Argument<String> port) throws IOException {
    int number = number(option, port, 0, MAX_PORT);
    InetAddress host =
        bind.isGiven() ? InetAddress.getByName(bind.get()) : InetAddress.getLoopbackAddress();
    return new InetSocketAddress(host, number);
  }

  private static int number(String option, Argument<String> argument, int min, int max) {
    return parseOption(
        option,
        argument.get(),
        text -> (int) Numbers.inRange("it", Numbers.integer(text), min, max));
  }

  /** The file holds one line. A byte-order mark, blank lines and spaces around it do not count. */
  private static String readPassword(Path file) throws IOException {
    if (Files.size(file) > MAX_PASSWORD_FILE_BYTES) {
      throw new Failure(
          file + ": a password file has at most " + MAX_PASSWORD_FILE_BYTES + " bytes");
    }
    try {
      List<String> lines = Files.readString(file).replace("\uFEFF", "").strip().lines().toList();
      if (lines.size() != 1) {
        throw new Failure(file + ": a password file must have one line, not " + lines.size());
      }
      return lines.get(0);
    } catch (CharacterCodingException e) {
      throw new Failure(file + ": a password file must be UTF-8 text");
    }
  }

  private static String spell(InetSocketAddress address) {
    String host = address.getAddress().getHostAddress();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }
}
