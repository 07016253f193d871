package io.shmsketch.server.internal.resp;

/**
 * A pattern of Redis's kind, over bytes: {@code *}, {@code ?}, a class such as {@code [^a-c]}, and
 * a backslash before a byte that is meant as it is.
 */
public final class Glob {
  public static final Glob ANYTHING = new Glob(Bytes.of("*"));

  private static final int NO_MATCH = -1;

  private final byte[] pattern;

  public Glob(Bytes pattern) {
    if (pattern.length > Limits.PATTERN_BYTES) {
      throw Refusal.tooLarge("a pattern", Limits.PATTERN_BYTES, "bytes");
    }
    this.pattern = pattern.toArray();
  }

  /** After a mismatch only the last star takes more, so no pattern needs exponential time. */
  public boolean matches(Bytes text) {
    int at = 0;
    int afterStar = NO_MATCH;
    int starTookUpTo = 0;
    for (int i = 0; i < text.length; ) {
      if (at < pattern.length && pattern[at] == '*') {
        afterStar = ++at;
        starTookUpTo = i;
        if (at == pattern.length) {
          return true;
        }
        continue;
      }
      at = at < pattern.length ? matchOne(at, text.at(i++)) : NO_MATCH;
      if (at == NO_MATCH) {
        if (afterStar == NO_MATCH) {
          return false;
        }
        at = afterStar;
        i = ++starTookUpTo;
      }
    }
    while (at < pattern.length && pattern[at] == '*') {
      at++;
    }
    return at == pattern.length;
  }

  /** Returns where the element of the pattern ends that begins at an index, if it matches. */
  private int matchOne(int at, byte c) {
    if (pattern[at] == '[') {
      return matchClass(at + 1, c & 0xFF);
    }
    if (pattern[at] == '\\' && at + 1 < pattern.length) {
      return pattern[at + 1] == c ? at + 2 : NO_MATCH;
    }
    return pattern[at] == '?' || pattern[at] == c ? at + 1 : NO_MATCH;
  }

  private int matchClass(int first, int c) {
    boolean negated = first < pattern.length && pattern[first] == '^';
    boolean found = false;
    int at = negated ? first + 1 : first;
    for (; at < pattern.length && pattern[at] != ']'; at++) {
      boolean escaped = pattern[at] == '\\' && at + 1 < pattern.length;
      int one = pattern[escaped ? ++at : at] & 0xFF;
      int other = one;
      if (!escaped && at + 2 < pattern.length && pattern[at + 1] == '-') {
        at += 2;
        other = pattern[at] & 0xFF;
      }
      found |= c >= Math.min(one, other) && c <= Math.max(one, other);
    }
    return found == negated ? NO_MATCH : Math.min(at + 1, pattern.length);
  }
}
