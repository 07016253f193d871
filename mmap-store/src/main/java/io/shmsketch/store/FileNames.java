package io.shmsketch.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Objects;
import java.util.regex.Pattern;

/** The names of a sketch's file and of the files that accompany it. */
final class FileNames {
  static final String SUFFIX = ".sketch";
  static final String DRAFT = "tmp";
  static final String GRAVE = "del";

  /** Groups: the sketch's file name, a token, and {@link #DRAFT} or {@link #GRAVE}. */
  static final Pattern TEMPORARY = Pattern.compile("\\.(.+)\\.shm-([0-9a-f]{16})\\.(tmp|del)");

  /** Groups: the sketch's file name, and its file id. */
  static final Pattern LAYER = Pattern.compile("(.+)\\.([0-9a-f]{16})-[0-9]+\\.layer");

  private static final int MAX_NAME_BYTES = 200;

  private FileNames() {}

  static boolean isValid(String name) {
    return !name.isEmpty()
        && name.length() <= MAX_NAME_BYTES
        && name.getBytes(UTF_8).length <= MAX_NAME_BYTES
        && name.charAt(0) != '.'
        && name.chars().noneMatch(c -> c == '/' || c == '\\' || Character.isISOControl(c));
  }

  static Path sketch(Path directory, String name) {
    if (!isValid(name)) {
      throw new IllegalArgumentException(
          "a sketch's name has 1 to %d bytes, no leading dot, and no slash or control character: '%.200s'"
              .formatted(MAX_NAME_BYTES, name));
    }
    return directory.resolve(name + SUFFIX);
  }

  static Path temporary(Path sketch, long token, String kind) {
    return sketch.resolveSibling("." + sketch.getFileName() + ".shm-" + hex(token) + "." + kind);
  }

  static Path layer(Path sketch, long fileId, int index) {
    return sketch.resolveSibling(sketch.getFileName() + "." + hex(fileId) + "-" + index + ".layer");
  }

  static Path directoryOf(Path file) {
    return Objects.requireNonNullElse(file.toAbsolutePath().getParent(), file);
  }

  private static String hex(long value) {
    return HexFormat.of().toHexDigits(value);
  }
}
