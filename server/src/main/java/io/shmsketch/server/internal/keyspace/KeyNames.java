package io.shmsketch.server.internal.keyspace;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.server.internal.resp.Bytes;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Gives each key, which may be any bytes, a sketch's name of its own. Most keys are their own name.
 * A byte that a name may not hold, such as a slash, is written as {@code %2F}, so no key leads out
 * of the store. A key that is then too long, or is empty, is named by its digest.
 */
final class KeyNames {
  static final String STRINGS = "keys";
  static final String THROTTLE = "throttle";
  static final String NOTES = "key-notes";
  static final int MAX_NAME_BYTES = 200;

  /** A key that spells one of these has its first letter escaped. */
  private static final Set<String> RESERVED = Set.of(STRINGS, THROTTLE, NOTES);

  /** This is an escaped L. Since that letter is never escaped, no other name starts so. */
  private static final String DIGEST_PREFIX = "%4C-";

  private static final Pattern DIGEST = Pattern.compile(DIGEST_PREFIX + "[0-9A-F]{64}");
  private static final Pattern ESCAPE = Pattern.compile("%([0-9A-F]{2})");
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private KeyNames() {}

  static String nameOf(Bytes key) {
    if (key.length() == 0 || key.length() > MAX_NAME_BYTES) {
      return digestOf(key);
    }
    byte[] bytes = key.toArray();
    String text = new String(bytes, UTF_8);
    boolean isText =
        Arrays.equals(text.getBytes(UTF_8), bytes)
            && text.chars().noneMatch(c -> c > Byte.MAX_VALUE && Character.isISOControl(c));
    String name = escape(isText ? text : new String(bytes, ISO_8859_1), isText);
    return name.getBytes(UTF_8).length > MAX_NAME_BYTES ? digestOf(key) : name;
  }

  /** Returns the key that has a name, unless none has, or the name is a digest. */
  static Optional<Bytes> keyOf(String name) {
    String bytes = new String(name.getBytes(UTF_8), ISO_8859_1);
    String unescaped =
        ESCAPE
            .matcher(bytes)
            .replaceAll(
                escape ->
                    Matcher.quoteReplacement(
                        Character.toString(HexFormat.fromHexDigits(escape.group(1)))));
    return Optional.of(Bytes.of(unescaped.getBytes(ISO_8859_1)))
        .filter(key -> nameOf(key).equals(name));
  }

  /** Returns whether some key may have a name. */
  static boolean isReachable(String name) {
    return isDigest(name) || keyOf(name).isPresent();
  }

  static boolean isDigest(String name) {
    return DIGEST.matcher(name).matches();
  }

  private static String escape(String key, boolean isText) {
    StringBuilder name = new StringBuilder();
    for (int i = 0; i < key.length(); i++) {
      char c = key.charAt(i);
      boolean escaped =
          c == '/'
              || c == '\\'
              || Character.isISOControl(c)
              || (c > Byte.MAX_VALUE && !isText)
              || (i == 0 && (c == '.' || RESERVED.contains(key)))
              || (c == '%' && ESCAPE.matcher(key).region(i, key.length()).lookingAt());
      if (escaped) {
        name.append('%').append(HEX.toHexDigits((byte) c));
      } else {
        name.append(c);
      }
    }
    return name.toString();
  }

  private static String digestOf(Bytes key) {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(key.toArray());
      return DIGEST_PREFIX + HEX.formatHex(digest);
    } catch (NoSuchAlgorithmException everyJvmHasIt) {
      throw new AssertionError(everyJvmHasIt);
    }
  }
}
