package io.shmsketch.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** A file that the server holds open, which it can tell from a later one of the same name. */
record OwnFile(Path path, Object inode) {
  static OwnFile at(Path path) throws IOException {
    return new OwnFile(path, Files.readAttributes(path, BasicFileAttributes.class).fileKey());
  }

  boolean isInPlace() {
    try {
      return equals(at(path));
    } catch (IOException gone) {
      return false;
    }
  }

  void delete() throws IOException {
    if (isInPlace()) {
      Files.deleteIfExists(path);
    }
  }
}
