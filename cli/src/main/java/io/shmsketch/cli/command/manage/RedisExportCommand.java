package io.shmsketch.cli.command.manage;

import io.shmsketch.Sketch;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import java.io.IOException;

/** Writes a HyperLogLog in the binary form that Redis keeps. */
public final class RedisExportCommand extends FileCommand {
  public RedisExportCommand() {
    super("Prints a Redis-compatible hll as a value to SET in Redis.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    try (Sketch sketch = openReadOnly()) {
      byte[] value = require(sketch, HyperLogLog.class, "redis-export needs an hll").toRedisValue();
      streams.out().bytes(value, 0, value.length);
    }
  }
}
