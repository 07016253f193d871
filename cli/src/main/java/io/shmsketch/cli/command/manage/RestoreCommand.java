package io.shmsketch.cli.command.manage;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Puts snapshots back, and says where the files that they displace have gone. */
public final class RestoreCommand extends Subcommand {
  private final Argument<Path> live =
      usage.operand(Path.class, "LIVE", "A sketch, or a directory of them.").required();

  private final Argument<Path> snapshot =
      usage.operand(
          Path.class,
          "SNAPSHOT",
          "A snapshot, or a directory of them. Without it, a sketch's automatic snapshot.");

  public RestoreCommand() {
    super("Atomically puts a snapshot in the place of LIVE, which is kept under another name.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    if (snapshot.isGiven() && Files.isDirectory(snapshot.get())) {
      restoreAll(snapshot.get(), streams);
    } else if (Files.isDirectory(live.get())) {
      throw Failure.usage(
          live.get() + " is a directory, so name a directory of snapshots to restore it from");
    } else {
      SketchFile file = SketchFile.at(live.get());
      report(snapshot.isGiven() ? file.restore(snapshot.get()) : file.restore(), streams);
    }
  }

  /** Checks every snapshot first, so that a damaged one does not leave the store half restored. */
  private void restoreAll(Path directory, Streams streams) throws IOException {
    try (SketchStore snapshots = SketchStore.openReadOnly(directory)) {
      List<String> names = snapshots.list();
      if (names.isEmpty()) {
        throw new Failure(directory + " holds no snapshots");
      }
      for (String name : names) {
        snapshots.open(name, Sketch.class).close();
      }
      try (SketchStore store = SketchStore.open(live.get())) {
        for (String name : names) {
          report(store.restore(name, snapshots.pathOf(name)), streams);
        }
      }
    }
  }

  private static void report(Optional<Path> displaced, Streams streams) {
    displaced.ifPresent(file -> streams.say("the file that was there is now " + file));
  }
}
