package io.shmsketch.cli;

import io.shmsketch.Sketch;
import io.shmsketch.cardinality.HyperLogLog;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
    name = "redis-export",
    description = "Prints a Redis-compatible hll as a value to SET in Redis.")
final class RedisExportCommand extends FileCommand {
  @Override
  void run(Streams streams, Progress progress) throws IOException {
    try (Sketch sketch = openForReading()) {
      byte[] value = as(sketch, HyperLogLog.class, "redis-export needs an hll").toRedisValue();
      streams.out().bytes(value, 0, value.length);
    }
  }
}
