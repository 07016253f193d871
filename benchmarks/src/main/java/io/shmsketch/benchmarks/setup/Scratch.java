package io.shmsketch.benchmarks.setup;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The temporary directory of a benchmark, and everything that it has open. Sketches are mapped
 * files on tmpfs, as they would be for a user. A benchmark ends by calling {@link #release}.
 */
public final class Scratch {
  private static final List<AutoCloseable> OPEN = new ArrayList<>();
  private static final int PAGE_BYTES = 4096;

  /** The first page of each file while its sketch was empty. The rest of it was zero. */
  private static final Map<String, byte[]> EMPTY_PAGES = new HashMap<>();

  private static @Nullable Path directory;

  private Scratch() {}

  public static Path file(String name) throws IOException {
    if (directory == null) {
      directory = Directories.createInMemory();
    }
    return directory.resolve(name);
  }

  /** Returns a new sketch whose pages are all in memory, so that no timed call faults. */
  public static <T extends Sketch> T mapped(SketchSpec<T> spec) throws IOException {
    return mapped("sketch" + OPEN.size(), spec);
  }

  /** As {@link #mapped(SketchSpec)}, under a name that can be passed to {@link #clear}. */
  public static <T extends Sketch> T mapped(String name, SketchSpec<T> spec) throws IOException {
    T sketch = closeLater(SketchFile.at(file(name)).openOrCreate(spec));
    sketch.preTouch();
    try (InputStream bytes = Files.newInputStream(file(name))) {
      EMPTY_PAGES.putIfAbsent(name, bytes.readNBytes(PAGE_BYTES));
    }
    return sketch;
  }

  /** Empties a filter in place, so that its handle and its page tables stay warm. */
  public static void clear(String name) throws IOException {
    try (FileChannel channel = FileChannel.open(file(name), StandardOpenOption.WRITE)) {
      ByteBuffer zeros = ByteBuffer.allocate(1 << 16);
      long at = channel.write(ByteBuffer.wrap(Objects.requireNonNull(EMPTY_PAGES.get(name))));
      while (at < channel.size()) {
        at +=
            channel.write(
                zeros.clear().limit((int) Math.min(zeros.capacity(), channel.size() - at)), at);
      }
    }
  }

  /** Returns the length of all the files. */
  public static long bytes() throws IOException {
    try (Stream<Path> files = Files.walk(file(""))) {
      return files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    }
  }

  public static <T extends AutoCloseable> T closeLater(T resource) {
    OPEN.add(resource);
    return resource;
  }

  /** Closes everything, and deletes the directory. */
  public static void release() throws Exception {
    for (AutoCloseable resource : OPEN) {
      resource.close();
    }
    OPEN.clear();
    EMPTY_PAGES.clear();
    if (directory != null) {
      Directories.delete(directory);
      directory = null;
    }
  }
}
