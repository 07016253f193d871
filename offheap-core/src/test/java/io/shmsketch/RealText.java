package io.shmsketch;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** English prose for accuracy tests: the project's licence, or the file in {@code -Dtext}. */
public final class RealText {
  private RealText() {}

  /** Returns the words in order, in lower case. */
  public static List<String> words() {
    try {
      String text = Files.readString(Path.of(System.getProperty("text", "../LICENSE")));
      return Pattern.compile("[a-z]{1,40}")
          .matcher(text.toLowerCase(Locale.ROOT))
          .results()
          .map(MatchResult::group)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
