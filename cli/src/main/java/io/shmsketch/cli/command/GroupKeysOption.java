package io.shmsketch.cli.command;

import io.shmsketch.KeyType;
import io.shmsketch.SketchSpec;
import io.shmsketch.cli.kind.Kind;
import io.shmsketch.cli.kind.Table;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.cli.usage.Usage;
import java.nio.file.Path;

/** As {@link KeysOption}, for the groups of a per-key sketch. */
public final class GroupKeysOption {
  private final Argument<KeysOption.Keys> keys;

  public GroupKeysOption(Usage usage) {
    keys =
        usage.option(
            KeysOption.Keys.class,
            "--group-keys",
            "text|long",
            "As --keys, for the groups of a per-key sketch.");
  }

  /** Returns the type of the groups, or fails if it is unknown or disputed. */
  public KeyType of(SketchSpec<?> map, Path file) {
    return KeysOption.resolve(map.keyType(), keys.orNull(), "group-keys", file);
  }

  /** Starts a report. Any bytes can be printed as text, so it need not be told of the groups. */
  public Table newTable(Kind<?> kind, KeysOption keysOption, Path file, Streams streams) {
    SketchSpec<?> map = kind.groupSpec();
    KeyType groupType =
        map == null || (!keys.isGiven() && map.keyType() == KeyType.UNDECLARED)
            ? KeyType.TEXT
            : of(map, file);
    return new Table(streams, () -> keysOption.of(kind.keySpec(), file), groupType);
  }
}
