package io.shmsketch.cli;

import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.store.SketchFile;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "redis-import",
    description =
        "Adds a Redis HyperLogLog value, as GET returns it. Creates FILE if it is missing.")
final class RedisImportCommand extends FileCommand {
  /** More than the longest value, so that anything longer is seen to have bytes left over. */
  private static final int MAX_BYTES = 1 << 16;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "VALUE",
      description = "A file that holds the value. With none, standard input.")
  private @Nullable Path value;

  @Override
  void run(Streams streams, Progress progress) throws IOException {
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
