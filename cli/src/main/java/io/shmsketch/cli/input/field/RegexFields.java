package io.shmsketch.cli.input.field;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Reads the groups of the first match of a pattern in a line. RE2/J never backtracks, so the time
 * is linear in the length of the line, whatever the pattern and the line are.
 */
final class RegexFields extends Fields {
  /** What the pattern sees in place of a byte that is not UTF-8: the control character SUB. */
  private static final byte SUBSTITUTE = 0x1A;

  private final Matcher matcher;
  private final int[] groups;
  private final CharsetDecoder decoder = UTF_8.newDecoder();
  private final CharBuffer discarded = CharBuffer.allocate(1024);

  private RegexFields(Pattern pattern, int[] groups) {
    super(groups.length);
    this.matcher = pattern.matcher("");
    this.groups = groups;
  }

  /**
   * Takes the name or number of each slot's group. With none, the slots are all of the groups, or
   * the whole match if the pattern has no group.
   *
   * @throws IllegalArgumentException if the pattern is wrong, or lacks one of the groups
   */
  static Fields of(String regex, List<String> fields) {
    Pattern pattern = Patterns.compile(regex);
    int count = pattern.groupCount();
    return new RegexFields(
        pattern,
        fields.isEmpty()
            ? IntStream.rangeClosed(Math.min(1, count), count).toArray()
            : fields.stream().mapToInt(field -> groupOf(field, pattern)).toArray());
  }

  private static int groupOf(String field, Pattern pattern) {
    int group = pattern.namedGroups().getOrDefault(field, FieldChoice.number(field));
    if (group == 0 || group > pattern.groupCount()) {
      throw new IllegalArgumentException("the pattern has no group '" + field + "'");
    }
    return group;
  }

  @Override
  public void split(byte[] record, int from, int to) {
    if (!matcher.reset(asValidUtf8(record, from, to)).find()) {
      throw new IllegalArgumentException("it does not match the pattern");
    }
    bytes = record;
    for (int slot = 0; slot < groups.length; slot++) {
      // A group that took no part in the match is at -1, and becomes empty.
      starts[slot] = from + Math.max(0, matcher.start(groups[slot]));
      ends[slot] = from + Math.max(0, matcher.end(groups[slot]));
    }
  }

  /** RE2/J would take a stray byte and those after it for one character, and miss a delimiter. */
  private byte[] asValidUtf8(byte[] record, int from, int to) {
    ByteBuffer line = ByteBuffer.wrap(Arrays.copyOfRange(record, from, to));
    decoder.reset();
    while (line.hasRemaining()) {
      if (decoder.decode(line, discarded.clear(), true).isError()) {
        line.put(SUBSTITUTE);
      }
    }
    return line.array();
  }
}
