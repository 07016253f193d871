package io.shmsketch.store.internal.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * Converts between paths and their bytes. The JVM turns text into file names by the locale's
 * character set, which under {@code LC_ALL=C} is ASCII. A file URI spells out bytes, so it reaches
 * every name under every locale.
 */
public final class RawPaths {
  private static final char UNDECODABLE = '\uFFFD';

  private RawPaths() {}

  /** Resolves a file's name. One that the locale cannot spell is spelled in UTF-8. */
  public static Path resolve(Path directory, String name) {
    try {
      return directory.resolve(name);
    } catch (InvalidPathException outsideTheLocale) {
      return directory.resolve(absolute(("/" + name).getBytes(UTF_8)).getFileName());
    }
  }

  /** Returns the last part of a path, as {@link #resolve} takes it. */
  public static String nameOf(Path file) {
    String name = String.valueOf(file.getFileName());
    if (name.indexOf(UNDECODABLE) < 0) {
      return name;
    }
    String whole = file.toUri().getPath().replaceFirst("/$", "");
    return whole.substring(whole.lastIndexOf('/') + 1);
  }

  static Path absolute(byte[] bytes) {
    String escaped = HexFormat.of().withPrefix("%").formatHex(bytes).replace("%2f", "/");
    return Path.of(URI.create("file://" + escaped));
  }
}
