package io.shmsketch.cli.text;

import java.nio.file.Path;

/**
 * Checks that a file name has survived the way from bytes to text.
 *
 * <p>The JVM decodes names in the encoding of the locale, which is ASCII under cron and in many
 * containers. It turns every other byte into U+FFFD, so the text no longer names the file.
 */
public final class FileNames {
  private static final char UNDECODABLE = 0xFFFD;

  private FileNames() {}

  /** Returns the path that an argument names, or throws {@link IllegalArgumentException}. */
  public static Path parse(String name) {
    requireDecoded(name);
    Path path = Path.of(name);
    if (!path.isAbsolute()) {
      requireDecoded(System.getProperty("user.dir"));
    }
    return path;
  }

  /** Throws an {@link IllegalArgumentException} that names the cause if a name has lost bytes. */
  public static void requireDecoded(String name) {
    if (name.indexOf(UNDECODABLE) >= 0) {
      String encoding = System.getProperty("native.encoding");
      throw new IllegalArgumentException(
          "the name %s is not valid in the locale's encoding, %s; %s"
              .formatted(
                  name, encoding, encoding.equals("UTF-8") ? "rename it" : "set LC_ALL=C.UTF-8"));
    }
  }
}
