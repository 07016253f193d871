package io.shmsketch.store.internal.mapping;

import io.shmsketch.SketchFormatException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Identifies a file, whatever names it has. A number can be reused once its file is gone. */
public record Inode(long device, long number) {
  /** Returns the file that has a name now, if there is one. */
  public static Optional<Inode> at(Path path) throws IOException {
    try {
      return Optional.of(of(path));
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    }
  }

  /**
   * Returns the regular file that has a name. Opening anything else, such as a pipe, could hang.
   */
  static Inode of(Path path) throws IOException {
    Map<String, Object> attributes = Files.readAttributes(path, "unix:dev,ino,isRegularFile");
    if (!Boolean.TRUE.equals(attributes.get("isRegularFile"))) {
      throw new SketchFormatException(path + ": not a sketch: it is not a regular file");
    }
    return new Inode(
        (Long) Objects.requireNonNull(attributes.get("dev")),
        (Long) Objects.requireNonNull(attributes.get("ino")));
  }

  /** Returns whether this file has a name. */
  public boolean isAt(Path path) throws IOException {
    return equals(at(path).orElse(null));
  }

  // A record's own equals and hashCode are linked at their first call, which costs a short command
  // a tenth of its running time.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Inode inode && inode.device == device && inode.number == number;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(number);
  }
}
