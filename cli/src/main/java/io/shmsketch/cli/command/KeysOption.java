package io.shmsketch.cli.command;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.cli.usage.Usage;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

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

  private final Argument<Keys> keys;

  public KeysOption(Usage usage) {
    keys =
        usage.option(
            Keys.class,
            "--keys",
            "text|long",
            "Whether a line is text or a decimal long. A new file gets text; an existing one usually says.");
  }

  /** Returns a new sketch's spec with its keys declared. */
  public <T extends Sketch> SketchSpec<T> declare(SketchSpec<T> spec) {
    boolean longs = keys.isGiven() ? keys.get() == Keys.LONG : spec.keyType() == KeyType.LONG;
    return longs ? spec.longKeys() : spec.textKeys();
  }

  /** Returns the type of an existing sketch's keys, or fails if it is unknown or disputed. */
  public KeyType of(SketchSpec<?> spec, Path file) {
    return resolve(spec.keyType(), keys.orNull(), "keys", file);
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
