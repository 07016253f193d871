package io.shmsketch.examples;

import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A temporary store for one example, with the JVMs that the example starts on it. An example runs
 * its own class again as those JVMs, with arguments. Closing ends them and deletes the store.
 */
final class Playground implements AutoCloseable {
  final Path directory = Directories.createInMemory();
  final SketchStore store = SketchStore.open(directory);

  private final List<ChildJvm> children = new ArrayList<>();

  Playground() throws IOException {}

  /**
   * Starts an example's {@code main}, with this JVM's flags, and the directory and a number as
   * arguments.
   */
  ChildJvm start(Class<?> example, int number) throws IOException {
    List<String> flags =
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
            .filter(flag -> flag.startsWith("--add-") || flag.startsWith("-Dchronicle"))
            .toList();
    ChildJvm child = ChildJvm.start(flags, example, directory, number);
    children.add(child);
    return child;
  }

  /** Runs several side by side, and returns what each printed. */
  List<String> runAll(Class<?> example, int count) throws IOException {
    List<ChildJvm> started = new ArrayList<>();
    while (started.size() < count) {
      started.add(start(example, started.size()));
    }
    return started.stream().map(ChildJvm::finish).toList();
  }

  @Override
  public void close() throws IOException {
    children.forEach(ChildJvm::close);
    store.close();
    Directories.delete(directory);
  }
}
