package io.shmsketch.cli.command.manage;

import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.store.SketchFile;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Merges a HyperLogLog that was fetched from Redis into a sketch file. */
@Command(
    name = "redis-import",
    description =
        "Adds a Redis HyperLogLog value, as GET returns it. Creates FILE if it is missing.")
public final class RedisImportCommand extends FileCommand {
  /** More than the longest value, so that anything longer is seen to have bytes left over. */
  private static final int MAX_BYTES = 1 << 16;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "VALUE",
      description = "A file that holds the value. With none, standard input.")
  private @Nullable Path value;

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    try (InputStream in = value == null ? streams.in() : Files.newInputStream(value);
        HyperLogLog imported = HyperLogLog.redisSpec().allocateDirect()) {
      imported.mergeRedisValue(new BufferedInputStream(in).readNBytes(MAX_BYTES));
      try (HyperLogLog sketch =
          SketchFile.at(file).openOrCreate(HyperLogLog.redisSpec().textKeys())) {
        sketch.merge(imported);
      }
    }
  }
}
