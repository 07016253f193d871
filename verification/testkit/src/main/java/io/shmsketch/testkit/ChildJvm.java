package io.shmsketch.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** A real JVM on this one's class path, which can be stopped, resumed and killed. */
public final class ChildJvm implements AutoCloseable {
  /** In the default build, a child is as quick to start as the JVM of its test. */
  private static final String QUICK_FLAGS = System.getProperty("child.flags", "");

  private static final int TIMEOUT_SECONDS = 120;

  private final Process process;
  private final BufferedReader output;

  private ChildJvm(Process process) {
    this.process = process;
    this.output = process.inputReader(UTF_8);
  }

  /** Starts a JVM tuned to start quickly. Its standard error is merged into its output. */
  public static ChildJvm start(Class<?> main, Object... args) throws IOException {
    return start(List.of("-XX:TieredStopAtLevel=1"), main, args);
  }

  public static ChildJvm start(List<String> flags, Class<?> main, Object... args)
      throws IOException {
    return start(command(flags, main, args));
  }

  public static ChildJvm start(List<String> command) throws IOException {
    return new ChildJvm(new ProcessBuilder(command).redirectErrorStream(true).start());
  }

  /** Returns the command line that runs {@code main}. */
  public static List<String> command(List<String> flags, Class<?> main, Object... args) {
    List<String> command = new ArrayList<>(List.of(java(), "-XX:-UsePerfData"));
    command.addAll(
        Arrays.stream(QUICK_FLAGS.split(" ", -1)).filter(flag -> !flag.isEmpty()).toList());
    command.addAll(flags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    Arrays.stream(args).map(String::valueOf).forEach(command::add);
    return command;
  }

  public static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  /** In a child: makes it exit when its parent does, however that happens. */
  public static void exitWithParent() {
    Thread watcher =
        new Thread(
            () -> {
              awaitGo();
              Runtime.getRuntime().halt(0);
            });
    watcher.setDaemon(true);
    watcher.start();
  }

  /** In a child: waits for {@link #go}. */
  public static void awaitGo() {
    try {
      if (System.in.read() < 0) {
        Runtime.getRuntime().halt(0);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void go() throws IOException {
    send("");
  }

  /** Writes a line to the child's standard input. */
  public void send(String line) throws IOException {
    process.getOutputStream().write((line + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  public String readLine() throws IOException {
    String line = output.readLine();
    if (line == null) {
      throw new EOFException("the child ended without a line");
    }
    return line;
  }

  /** Reads a line, which must be {@code expected}. */
  public void expect(String expected) throws IOException {
    String line = readLine();
    if (!line.equals(expected)) {
      kill();
      throw new AssertionError("expected " + expected + ", got " + line + "\n" + rest());
    }
  }

  /** Waits for a successful exit, and returns the unread output. */
  public String finish() {
    String rest = rest();
    int status = awaitExit();
    if (status != 0) {
      throw new AssertionError("the child exited with " + status + ":\n" + rest);
    }
    return rest;
  }

  public void requireAlive() {
    if (!process.isAlive()) {
      throw new AssertionError("the child exited with " + process.exitValue() + ":\n" + rest());
    }
  }

  /** Sends SIGKILL, and waits for the process to end. */
  public void kill() {
    process.toHandle().destroyForcibly();
    awaitExit();
  }

  /** Sends SIGSTOP, and waits until every thread has stopped. */
  public void stop() throws IOException {
    Signals.send("STOP", process.pid());
    while (!Signals.isStopped(process.pid())) {
      requireAlive();
      LockSupport.parkNanos(100_000);
    }
  }

  public void resume() throws IOException {
    Signals.send("CONT", process.pid());
  }

  private String rest() {
    return output.lines().collect(Collectors.joining("\n"));
  }

  private int awaitExit() {
    return process.onExit().orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS).join().exitValue();
  }

  @Override
  public void close() {
    kill();
    process.destroy(); // closes the pipes
  }
}
