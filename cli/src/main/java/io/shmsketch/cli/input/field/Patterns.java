package io.shmsketch.cli.input.field;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;

/** Compiles the user's pattern, and first refuses those on which RE2/J would never return. */
final class Patterns {
  /** The time for each byte grows with a pattern's steps, and so does RE2/J's use of the stack. */
  private static final int MAX_STEPS = 2000;

  /** Writing out so many steps takes a moment, so a rough bound only has to stay under this. */
  private static final long MAX_ROUGH_STEPS = 5_000_000;

  private static final String TOO_LARGE =
      "with its repetitions written out, the pattern is past the limit of " + MAX_STEPS + " steps";

  // RE2/J loops for ever when it looks for the other case of one of these old Cyrillic letters.
  private static final int FIRST_UNFOLDABLE = 0x1C80;
  private static final int LAST_UNFOLDABLE = 0x1C88;

  private Patterns() {}

  /** Returns the pattern, or throws an {@link IllegalArgumentException} that says what is wrong. */
  static Pattern compile(String regex) {
    requireFewRepetitions(regex);
    requireFoldable(regex);
    try {
      Pattern pattern = Pattern.compile(regex);
      if (pattern.programSize() > MAX_STEPS) {
        throw new IllegalArgumentException(TOO_LARGE);
      }
      return pattern;
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(
          "the pattern is not in RE2's syntax, which has no backreferences or lookaround: %s: %s"
              .formatted(e.getDescription(), e.getPattern()),
          e);
    } catch (StackOverflowError nestedTooDeep) {
      throw new IllegalArgumentException(TOO_LARGE, nestedTooDeep);
    }
  }

  /** RE2/J writes repetitions out in full. This takes every repeated group to hold all the rest. */
  private static void requireFewRepetitions(String regex) {
    double steps = regex.length();
    int mostOfOne = 1;
    Matcher count = Pattern.compile("(\\)|\\\\E)?\\{(?:\\d+,)?(\\d{1,4}),?}").matcher(regex);
    while (count.find()) {
      int times = Math.max(1, Integer.parseInt(count.group(2)));
      steps *= count.group(1) == null ? 1 : times;
      mostOfOne = count.group(1) == null ? Math.max(mostOfOne, times) : mostOfOne;
    }
    if (steps * mostOfOne > MAX_ROUGH_STEPS) {
      throw new IllegalArgumentException(TOO_LARGE);
    }
  }

  private static void requireFoldable(String regex) {
    if (!Pattern.compile("\\(\\?[a-zA-Z]*i").matcher(regex).find()) {
      return;
    }
    String letter = "(\\\\x\\{0*[0-9a-fA-F]{1,6}}|.)";
    Matcher range = Pattern.compile("(?s)" + letter + "(?:-" + letter + ")?").matcher(regex);
    while (range.find()) {
      int low = codePointOf(range.group(1));
      int high = range.group(2) == null ? low : Math.max(low, codePointOf(range.group(2)));
      if (low <= LAST_UNFOLDABLE && high >= FIRST_UNFOLDABLE) {
        throw new IllegalArgumentException(
            "a pattern that ignores case cannot hold the letters U+1C80 to U+1C88, as '%s' does"
                .formatted(range.group()));
      }
    }
  }

  private static int codePointOf(String letter) {
    return letter.startsWith("\\x{")
        ? Integer.parseInt(letter, 3, letter.length() - 1, 16)
        : letter.codePointAt(0);
  }
}
