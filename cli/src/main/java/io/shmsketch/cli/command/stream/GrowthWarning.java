package io.shmsketch.cli.command.stream;

import io.shmsketch.Sketch;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.keyed.SketchMap;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * Tells the user early that a per-key file is ballooning. Each group costs a whole sketch, so a
 * field with a new value on most lines turns a small input into gigabytes.
 *
 * <p>A file may be meant to be large, and be fed by many short runs. So only a run that takes it
 * past a mark says so, once: at 64 MiB, and at each fourfold size after that.
 */
final class GrowthWarning implements Consumer<SketchMap<?>> {
  private static final long FIRST_MARK = 64 << 20;

  /** With fewer groups than this, the size is that of the sketches which the user asked for. */
  private static final int MIN_GROUPS = 100;

  private final Path file;
  private final Streams streams;
  private long mark = FIRST_MARK;

  GrowthWarning(Path file, Sketch atStart, Streams streams) {
    this.file = file;
    this.streams = streams;
    while (atStart instanceof SketchMap<?> map && hasPassedMark(map)) {
      mark *= 4;
    }
  }

  private boolean hasPassedMark(SketchMap<?> map) {
    long groups = map.size();
    return groups >= MIN_GROUPS && groups * map.innerSpec().sizeInBytes() >= mark;
  }

  /** Takes a map that has just been given a new group. */
  @Override
  public void accept(SketchMap<?> map) {
    if (mark < Long.MAX_VALUE && hasPassedMark(map)) {
      mark = Long.MAX_VALUE;
      long groups = map.size();
      long each = map.innerSpec().sizeInBytes();
      streams.say(
          "%s has grown to %s, because it has %s groups and each takes %s. If that is more groups than you meant, stop, and group by a field with fewer values, such as a path without its query. Otherwise a file with less accuracy has smaller groups, and summarize --group-field needs no file"
              .formatted(
                  file,
                  Numbers.bytes(groups * each),
                  Numbers.grouped(groups),
                  Numbers.bytes(each)));
    }
  }
}
