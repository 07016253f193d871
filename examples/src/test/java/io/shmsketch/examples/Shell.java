package io.shmsketch.examples;

import io.shmsketch.cli.Main;
import io.shmsketch.examples.recipes.Throttle;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Runs the shell commands of the docs in a directory, which is also the first on their path and the
 * home of their temporary files. It has the command, and a {@code java} that runs a recipe's class
 * without compiling it again.
 */
final class Shell {
  private final Path directory;

  Shell(Path directory) throws IOException {
    this.directory = directory;
    List<String> command = ChildJvm.command(List.of("-XX:TieredStopAtLevel=1"), Main.class);
    String jvm = "exec '" + String.join("' '", command.subList(0, command.size() - 1)) + "' ";
    install("shmsketch", "#!/bin/sh\n" + jvm + Main.class.getName() + " \"$@\"\n");
    install(
        "java",
        "#!/bin/sh\nclass=%s.${3%%.java}\nshift 3\n%s\"$class\" \"$@\"\n"
            .formatted(Throttle.class.getPackageName(), jvm));
  }

  void install(String name, String script) throws IOException {
    Files.writeString(directory.resolve(name), script).toFile().setExecutable(true);
  }

  /** Moves the system directories that some text names into this shell's directory. */
  String relocate(String text) {
    return text.replaceAll("/(var/lib|run|usr/local/bin)/", directory + "/");
  }

  /** Starts a script, which stops at the first command that fails. */
  ChildJvm start(String script) throws IOException {
    String prelude = "cd \"$0\"; export PATH=\"$0:$PATH\" TMPDIR=\"$0\"\n";
    return ChildJvm.start(List.of("sh", "-ec", prelude + script, directory.toString()));
  }

  /** Runs a script that must succeed, and returns its output and its messages. */
  String run(String script) throws IOException {
    try (ChildJvm shell = start(script)) {
      return shell.finish();
    }
  }
}
