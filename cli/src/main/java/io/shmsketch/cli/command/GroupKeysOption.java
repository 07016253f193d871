package io.shmsketch.cli.command;

import io.shmsketch.KeyType;
import io.shmsketch.SketchSpec;
import io.shmsketch.cli.kind.Kind;
import io.shmsketch.cli.kind.Table;
import io.shmsketch.cli.output.Streams;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** As {@link KeysOption}, for the groups of a per-key sketch. */
public final class GroupKeysOption {
  @Option(
      names = "--group-keys",
      paramLabel = "text|long",
      description = "As --keys, for the groups of a per-key sketch.")
  private KeysOption.@Nullable Keys keys;

  /** Returns the type of the groups, or fails if it is unknown or disputed. */
  public KeyType of(SketchSpec<?> map, Path file) {
    return KeysOption.resolve(map.keyType(), keys, "group-keys", file);
  }

  /** Starts a report. Any bytes can be printed as text, so it need not be told of the groups. */
  public Table newTable(Kind<?> kind, KeysOption keysOption, Path file, Streams streams) {
    SketchSpec<?> map = kind.groupSpec();
    KeyType groupType =
        map == null || (keys == null && map.keyType() == KeyType.UNDECLARED)
            ? KeyType.TEXT
            : of(map, file);
    return new Table(streams, () -> keysOption.of(kind.keySpec(), file), groupType);
  }
}
