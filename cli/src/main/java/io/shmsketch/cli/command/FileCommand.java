package io.shmsketch.cli.command;

import io.shmsketch.Sketch;
import io.shmsketch.cli.kind.Kind;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A subcommand whose first argument is the one sketch file that it works on. */
public abstract class FileCommand extends Subcommand {
  private final Argument<Path> file =
      usage.operand(Path.class, "FILE", "The sketch file.").required();

  protected FileCommand(String description) {
    super(description);
  }

  protected final Path file() {
    return file.get();
  }

  protected final Sketch openReadOnly() throws IOException {
    return SketchFile.at(file()).openReadOnly(Sketch.class);
  }

  /** Casts the sketch to the type that the command needs, or fails with {@code needs} as reason. */
  protected final <T> T require(Sketch sketch, Class<T> type, String needs) {
    if (!type.isInstance(sketch)) {
      throw new Failure(file() + " has type " + sketch.spec().typeName() + ", but " + needs);
    }
    return type.cast(sketch);
  }

  /** Returns what a kind of sketch offers for this command, or fails if that is nothing. */
  protected final <T> T require(Kind<?> kind, @Nullable T offered, String needs) {
    if (offered == null) {
      throw new Failure(file() + " has type " + kind.name() + ", but " + needs);
    }
    return offered;
  }
}
