package io.shmsketch.store;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Starts JVMs as another user, or with mounts of their own. Both need root. */
final class Root {
  private Root() {}

  /** Runs a shell script in a private mount namespace, and then the JVM. */
  static List<String> afterMounting(String script) {
    assumeTrue(works("unshare", "-m", "mount", "-t", "tmpfs", "none", "/tmp"), "needs to mount");
    return List.of("unshare", "-m", "sh", "-ec", script + "; exec \"$@\"", "sh");
  }

  /** The user may read everything, so as to load classes, but writes only as the modes allow. */
  static List<String> asUser(int user, int extraGroup) {
    List<String> wrapper =
        List.of(
            "setpriv",
            "--reuid=" + user,
            "--regid=" + user,
            "--groups=" + extraGroup,
            "--inh-caps=+dac_read_search",
            "--ambient-caps=+dac_read_search");
    assumeTrue(
        works(Stream.concat(wrapper.stream(), Stream.of("true")).toArray(String[]::new)),
        "needs root");
    return wrapper;
  }

  static ChildJvm start(List<String> wrapper, Class<?> main, Object... args) throws IOException {
    // The young generation is so large that the JVM makes no collection of its own.
    List<String> java =
        ChildJvm.command(List.of("-XX:TieredStopAtLevel=1", "-Xmn256m"), main, args);
    return ChildJvm.start(Stream.concat(wrapper.stream(), java.stream()).toList());
  }

  /** Returns what a JVM printed. */
  static String run(List<String> wrapper, Class<?> main, Object... args) throws IOException {
    try (ChildJvm child = start(wrapper, main, args)) {
      return child.finish();
    }
  }

  private static boolean works(String... command) {
    try {
      return new ProcessBuilder(command).start().onExit().join().exitValue() == 0;
    } catch (IOException notInstalled) {
      return false;
    }
  }
}
