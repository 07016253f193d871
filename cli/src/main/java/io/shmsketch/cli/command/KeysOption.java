package io.shmsketch.cli.command;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cli.output.Failure;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The {@code --keys} option. The text "123" and the number 123 are different keys, so a command
 * must know which of them a line means. A file usually declares that, and otherwise the user must
 * say.
 */
public final class KeysOption {
  enum Keys {
    TEXT,
    LONG
  }

  @Option(
      names = "--keys",
      paramLabel = "text|long",
      description =
          "Whether a line is text or a decimal long. A new file gets text; an existing one usually says.")
  private @Nullable Keys keys;

  /** Returns a new sketch's spec with its keys declared. */
  public <T extends Sketch> SketchSpec<T> declare(SketchSpec<T> spec) {
    boolean longs = keys == null ? spec.keyType() == KeyType.LONG : keys == Keys.LONG;
    return longs ? spec.longKeys() : spec.textKeys();
  }

  /** Returns the type of an existing sketch's keys, or fails if it is unknown or disputed. */
  public KeyType of(Sketch sketch, Path file) {
    KeyType declared = sketch.spec().keyType();
    KeyType asked = keys == null ? declared : KeyType.valueOf(keys.name());
    if (asked == KeyType.UNDECLARED) {
      throw Failure.usage(
          file + " does not say what its keys are; give --keys text or --keys long");
    }
    if (declared != KeyType.UNDECLARED && declared != asked) {
      throw Failure.usage(
          file
              + " has "
              + declared.name().toLowerCase(Locale.ROOT)
              + " keys, and --keys says otherwise");
    }
    return asked;
  }
}
