package io.shmsketch.benchmarks.setup;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/** Text keys of several kinds. As with {@link Keys}, the same number always gives the same key. */
public final class Texts {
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

  /** Returns 20 ASCII characters. */
  public static String id(long number) {
    return "ord-" + HexFormat.of().toHexDigits(Keys.key(number));
  }

  /** Returns 15 to 40 ASCII characters, at random. */
  public static String varied(long number) {
    long bits = Keys.key(number);
    return (HexFormat.of().toHexDigits(bits) + "@mail.example.com/orders/new")
        .substring(0, 15 + (int) Long.remainderUnsigned(bits, 26));
  }

  /** Returns 120 ASCII characters. */
  public static String url(long number) {
    return "https://example.com/" + id(number).repeat(5);
  }

  /** Returns 12 characters, of which 5 are not ASCII. */
  public static String notAscii(long number) {
    return "注文番号é" + (1_000_000 + number);
  }

  public static boolean hasWords() {
    return Files.exists(DICTIONARY);
  }

  /** Returns a word of the system's dictionary. */
  public static String word(long number) {
    return Words.LIST.get((int) (number * 7919 % Words.LIST.size()));
  }
}
