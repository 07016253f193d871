package io.shmsketch.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/** Text keys, by number. */
final class Texts {
  private static final Path DICTIONARY = Path.of("/usr/share/dict/words");

  private static final class Words {
    static final List<String> LIST = read();

    private static List<String> read() {
      try {
        return Files.readAllLines(DICTIONARY);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private Texts() {}

  /** 20 ASCII characters. */
  static String id(long number) {
    return "ord-" + HexFormat.of().toHexDigits(Keys.key(number));
  }

  /** 120 ASCII characters. */
  static String url(long number) {
    return "https://example.com/" + id(number).repeat(5);
  }

  /** 12 characters, of which 5 are not ASCII. */
  static String notAscii(long number) {
    return "注文番号é" + (1_000_000 + number);
  }

  static boolean hasWords() {
    return Files.exists(DICTIONARY);
  }

  /** A word of the system's dictionary. */
  static String word(long number) {
    return Words.LIST.get((int) (number * 7919 % Words.LIST.size()));
  }
}
