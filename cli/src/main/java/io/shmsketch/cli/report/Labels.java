package io.shmsketch.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.KeyType;
import io.shmsketch.cli.text.Bytes;
import io.shmsketch.cli.text.Escapes;
import java.util.Arrays;

/** The labels of a Prometheus series, as they stand between its braces. */
record Labels(String text) {
  static final Labels NONE = new Labels("");

  Labels with(String name, String value) {
    String quoted = value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    return new Labels((text.isEmpty() ? "" : text + ",") + name + "=\"" + quoted + '"');
  }

  /**
   * Adds a key or a file's name. A label must be UTF-8, so other bytes are spelled with escapes.
   * Some text looks just like that spelling, and a second label keeps their series apart.
   */
  Labels with(String name, byte[] value) {
    return isText(value) ? with(name, textOf(value)) : withEscaped(name, value);
  }

  /** Adds a key. A sketch of longs also takes raw bytes, which must not pass for digits. */
  Labels withKey(String name, byte[] key, KeyType type) {
    if (type != KeyType.LONG) {
      return with(name, key);
    }
    return key.length == Long.BYTES
        ? with(name, Long.toString(Bytes.word(key, 0)))
        : withEscaped(name, key);
  }

  private Labels withEscaped(String name, byte[] value) {
    return with(name, Escapes.escape(value, 0, value.length)).with(name + "_escaped", "true");
  }

  /** Returns bytes as the text that they are, or else spelled with escapes. */
  static String textOf(byte[] bytes) {
    return isText(bytes) ? new String(bytes, UTF_8) : Escapes.escape(bytes, 0, bytes.length);
  }

  private static boolean isText(byte[] bytes) {
    return Arrays.equals(bytes, new String(bytes, UTF_8).getBytes(UTF_8));
  }

  @Override
  public String toString() {
    return text.isEmpty() ? "" : "{" + text + "}";
  }
}
