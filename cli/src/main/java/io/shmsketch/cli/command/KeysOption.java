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
  public KeyType of(SketchSpec<?> spec, Path file) {
    return resolve(spec.keyType(), keys, "keys", file);
  }

  static KeyType resolve(KeyType declared, @Nullable Keys given, String option, Path file) {
    KeyType asked = given == null ? declared : KeyType.valueOf(given.name());
    if (asked == KeyType.UNDECLARED) {
      throw Failure.usage(
          "%1$s does not say what its %2$s are; give --%3$s text or --%3$s long"
              .formatted(file, option.replace('-', ' '), option));
    }
    if (declared != KeyType.UNDECLARED && declared != asked) {
      throw Failure.usage(
          "%s has %s %s, and --%s says otherwise"
              .formatted(
                  file,
                  declared.name().toLowerCase(Locale.ROOT),
                  option.replace('-', ' '),
                  option));
    }
    return asked;
  }
}
