package io.shmsketch.cli;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How lines map to keys. */
final class KeysOption {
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
  <T extends Sketch> SketchSpec<T> declare(SketchSpec<T> spec) {
    boolean longs = keys == null ? spec.keyType() == KeyType.LONG : keys == Keys.LONG;
    return longs ? spec.longKeys() : spec.textKeys();
  }

  KeyType of(Sketch sketch, Path file) {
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
