package io.shmsketch.cli.command.manage;

import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.store.SketchFile;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Merges a HyperLogLog that was fetched from Redis into a sketch file. */
public final class RedisImportCommand extends FileCommand {
  /** More than the longest value, so that anything longer is seen to have bytes left over. */
  private static final int MAX_BYTES = 1 << 16;

  private final Argument<Path> value =
      usage.operand(Path.class, "VALUE", "A file that holds the value. With none, standard input.");

  public RedisImportCommand() {
    super("Adds a Redis HyperLogLog value, as GET returns it. Creates FILE if it is missing.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    try (InputStream in = value.isGiven() ? Files.newInputStream(value.get()) : streams.in();
        HyperLogLog imported = HyperLogLog.redisSpec().allocateDirect()) {
      imported.mergeRedisValue(new BufferedInputStream(in).readNBytes(MAX_BYTES));
      try (HyperLogLog sketch =
          SketchFile.at(file()).openOrCreate(HyperLogLog.redisSpec().textKeys())) {
        sketch.merge(imported);
      }
    }
  }
}
