package io.shmsketch.server.internal.resp;

import io.netty.buffer.ByteBuf;

/**
 * Holds one client's input, and cuts it into requests without copying them. A request is an array
 * of bulk strings, or a line of text such as a person types.
 *
 * <p>Input may end at any byte, and the parser goes on from the last whole word when more comes. A
 * length is checked against its limit as soon as it is read, and no memory is set aside on the
 * strength of one.
 */
public final class RequestParser {
  private static final int FIRST_BYTES = 512;

  /** A larger buffer is given up once it is empty. */
  private static final int KEPT_BYTES = 8 * 1024;

  private static final byte[] NO_INPUT = {};
  private static final int MAX_LENGTH_DIGITS = 18;
  private static final long INCOMPLETE = Long.MIN_VALUE;

  private final Request request = new Request();
  private byte[] input = new byte[FIRST_BYTES];

  /** Where the request begins that is being read, or was read last. */
  private int start;

  private int position;
  private int end;

  /** How many words the request that is being read has, or 0 between requests. */
  private int expected;

  /** Where the line ends that {@link #readLength} read last. */
  private int afterLength;

  /** Whether the input is another parser's, and so must stay as it is. */
  private boolean previewing;

  /** Takes more input. The words of the last request stay as they are. */
  public void append(ByteBuf bytes) {
    int length = bytes.readableBytes();
    if (input.length - end < length) {
      int held = end - start;
      byte[] larger = new byte[Math.max(FIRST_BYTES, held + length + (held + length) / 2)];
      System.arraycopy(input, start, larger, 0, held);
      input = larger;
      position -= start;
      end = held;
      start = 0;
    }
    bytes.readBytes(input, end, length);
    end += length;
  }

  /** Makes this parser read what another will read next, as far as that is whole arrays. */
  public void beginPreview(RequestParser other) {
    previewing = true;
    input = other.input;
    position = other.position;
    end = other.expected == 0 ? other.end : position;
    expected = 0;
  }

  /** Lets go of the other parser's input. */
  public void endPreview() {
    input = NO_INPUT;
    request.release();
  }

  /** Returns the request that {@link #next} found. */
  public Request request() {
    return request;
  }

  /** Returns how many bytes have come and have not been parsed. */
  public int unread() {
    return end - position;
  }

  /** Returns about how much memory this holds. */
  public long footprint() {
    return input.length + request.overhead();
  }

  /**
   * Moves to the next request, or returns false if it has not all come.
   *
   * @param trusted whether the client has given the password, if there is one
   * @throws Refusal if the input is not the protocol or passes a limit; it cannot be read further
   */
  public boolean next(boolean trusted) {
    while (expected == 0) {
      start = position;
      if (previewing && (position == end || input[position] != '*')) {
        return false;
      }
      if (position == end) {
        rewind();
        return false;
      }
      request.clear();
      if (!(input[position] == '*' ? readArrayHeader(trusted) : readLine())) {
        return false;
      }
    }
    while (request.size() < expected) {
      if (!readWord(trusted)) {
        return false;
      }
    }
    request.complete(input, start);
    expected = 0;
    return true;
  }

  private void rewind() {
    start = 0;
    position = 0;
    end = 0;
    if (footprint() > KEPT_BYTES) {
      input = new byte[FIRST_BYTES];
      request.release();
    }
  }

  private boolean readArrayHeader(boolean trusted) {
    long words = readLength("invalid multibulk length");
    if (words == INCOMPLETE) {
      return false;
    }
    requireWithin(
        words, trusted ? Limits.WORDS : Limits.WORDS_BEFORE_PASSWORD, "a command", "words");
    position = afterLength;
    expected = (int) Math.max(0, words);
    return true;
  }

  private boolean readWord(boolean trusted) {
    if (position == end) {
      return false;
    }
    if (input[position] != '$') {
      throw broken("expected '$', got '" + (char) (input[position] & 0xFF) + "'");
    }
    long length = readLength("invalid bulk length");
    if (length == INCOMPLETE) {
      return false;
    }
    if (length < 0) {
      throw broken("invalid bulk length");
    }
    requireWithin(length, Limits.WORD_BYTES, "a word", "bytes");
    int wordEnd = afterLength + (int) length;
    int limit = trusted ? Limits.COMMAND_BYTES : Limits.SHORT_COMMAND_BYTES;
    requireWithin(wordEnd - start, limit, "a command", "bytes");
    if (end - wordEnd < 2) {
      return false;
    }
    if (input[wordEnd] != '\r' || input[wordEnd + 1] != '\n') {
      throw broken("a word is longer than its stated length");
    }
    request.add(afterLength - start, (int) length);
    position = wordEnd + 2;
    return true;
  }

  /** Reads the number on the line at the position, after the line's first byte. */
  private long readLength(String error) {
    // Nearly every length has one or two digits, and reading those without a loop halves the time.
    if (end - position >= 5) {
      int digits = input[position + 2] == '\r' ? 1 : 2;
      int tens = digits == 1 ? 0 : input[position + 1] - '0';
      int units = input[position + digits] - '0';
      afterLength = position + digits + 3;
      if ((tens | units | (9 - tens) | (9 - units)) >= 0
          && input[afterLength - 2] == '\r'
          && input[afterLength - 1] == '\n') {
        return 10L * tens + units;
      }
    }
    return readAnyLength(error);
  }

  private long readAnyLength(String error) {
    boolean negative = position + 1 < end && input[position + 1] == '-';
    int first = position + (negative ? 2 : 1);
    long length = 0;
    for (int at = first; at < end; at++) {
      int digit = input[at] - '0';
      if (digit >= 0 && digit <= 9 && at - first < MAX_LENGTH_DIGITS) {
        length = length * 10 + digit;
      } else if (at == first || input[at] != '\r') {
        throw broken(error);
      } else if (at + 1 < end) {
        if (input[at + 1] != '\n') {
          throw broken(error);
        }
        afterLength = at + 2;
        return negative ? -length : length;
      }
    }
    return INCOMPLETE;
  }

  private boolean readLine() {
    for (int at = start; at < end; at++) {
      requireWithin(at - start, Limits.SHORT_COMMAND_BYTES, "a line", "bytes");
      if (input[at] == '\n') {
        new TypedLine(input, start, at).splitInto(request);
        position = at + 1;
        expected = request.size();
        return true;
      }
    }
    return false;
  }

  private static void requireWithin(long amount, int limit, String what, String unit) {
    if (amount > limit) {
      throw broken(what + " is over the limit of " + limit + " " + unit);
    }
  }

  static Refusal broken(String cause) {
    return new Refusal("ERR Protocol error: " + cause);
  }
}
