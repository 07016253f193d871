package io.shmsketch.store.internal.naming;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.store.internal.mapping.RawPaths;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/** The names of a sketch's file, and of the short-lived files beside it. */
public final class FileNames {
  private static final String SUFFIX = ".sketch";
  private static final int MAX_NAME_BYTES = 200;

  static final String DRAFT = "tmp";
  static final String TRASH = "del";

  static final String CREATE = "create";
  static final String REBUILD = "rebuild";

  /** These are apart because they are slow to compile, and most opens meet no hidden file. */
  static final class Hidden {
    /** Groups: the sketch's file name, and what the turn is for. */
    static final Pattern TURN = Pattern.compile("\\.(.+)\\.shm-(create|rebuild)", Pattern.DOTALL);

    /** Groups: the sketch's file name, a token, and {@link #DRAFT} or {@link #TRASH}. */
    static final Pattern TEMPORARY =
        Pattern.compile("\\.(.+)\\.shm-([0-9a-f]{16})\\.(tmp|del)", Pattern.DOTALL);

    private Hidden() {}
  }

  private FileNames() {}

  /** Returns the file of a sketch in a store. */
  public static Path sketch(Path directory, String name) {
    if (!isValid(name)) {
      throw new IllegalArgumentException(
          "a sketch's name is 1 to %d bytes of Unicode text, with no leading dot, and no slash, backslash or control character: '%.200s'"
              .formatted(MAX_NAME_BYTES, name));
    }
    return RawPaths.resolve(directory, name + SUFFIX);
  }

  /** Returns the name of the sketch that a file in a store is, if it can be one. */
  public static Optional<String> sketchName(Path file) {
    String fileName = RawPaths.nameOf(file);
    return Optional.of(fileName)
        .filter(whole -> whole.endsWith(SUFFIX))
        .map(whole -> whole.substring(0, whole.length() - SUFFIX.length()))
        .filter(name -> isValid(name) && sibling(file, fileName).equals(file));
  }

  /** Returns the name of a hidden file that belongs to a sketch. */
  public static Path hidden(Path sketch, String suffix) {
    return sibling(sketch, "." + RawPaths.nameOf(sketch) + suffix);
  }

  public static Path sibling(Path file, String name) {
    return RawPaths.resolve(Objects.requireNonNullElse(file.getParent(), Path.of("")), name);
  }

  public static Path draft(Path sketch, long token) {
    return temporary(sketch, token, DRAFT);
  }

  public static Path trash(Path sketch, long token) {
    return temporary(sketch, token, TRASH);
  }

  private static Path temporary(Path sketch, long token, String kind) {
    return hidden(sketch, ".shm-" + HexFormat.of().toHexDigits(token) + "." + kind);
  }

  private static boolean isValid(String name) {
    if (name.isEmpty()
        || name.length() > MAX_NAME_BYTES
        || name.getBytes(UTF_8).length > MAX_NAME_BYTES
        || name.charAt(0) == '.') {
      return false;
    }
    for (int at = 0; at < name.length(); at = name.offsetByCodePoints(at, 1)) {
      if (isForbidden(name.codePointAt(at))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isForbidden(int c) {
    return c == '/'
        || c == '\\'
        || Character.isISOControl(c)
        || Character.getType(c) == Character.SURROGATE;
  }
}
