package io.shmsketch.server.internal.resp;

import io.netty.buffer.ByteBuf;

/**
 * Holds one client's input, and cuts it into requests without copying them. A request is an array
 * of bulk strings, or a line of text such as a person types.
 *
 * <p>Input may end at any byte, and the parser goes on from the last whole word when more comes. A
 * length is checked against its limit as soon as it is read, and no memory is set aside on the
 * strength of one.
 *
 * <p>A pipeline is cut a <em>group</em> of requests at a time, so that the server can {@link #peek}
 * at what is coming.
 */
public final class RequestParser {
  /** The most requests in a group. */
  public static final int GROUP_REQUESTS = 64;

  private static final int FIRST_BYTES = 512;

  private static final int GROUP_BYTES = 16 * 1024;

  /** More memory is given up once the input is empty. A group of short requests needs less. */
  private static final int KEPT_BYTES = GROUP_BYTES;

  private static final int MAX_LENGTH_DIGITS = 18;
  private static final long INCOMPLETE = Long.MIN_VALUE;

  private final Request request = new Request();
  private final Cuts cuts = new Cuts();
  private byte[] input = new byte[FIRST_BYTES];

  /** Where the group begins. The words of its requests are placed by their distance from here. */
  private int group;

  /** Where the request begins that is being cut. */
  private int start;

  private int position;
  private int end;

  /** How many more words that request has, or 0 between requests. */
  private int expected;

  /** Where the line ends that {@link #readLength} read last. */
  private int afterLength;

  /** The place among the cuts of the request that comes next, or -1 if the group has no more. */
  private int next = -1;

  /** Takes more input. The words of the last request stay as they are. */
  public void append(ByteBuf bytes) {
    int length = bytes.readableBytes();
    if (input.length - end < length) {
      int held = end - group;
      byte[] larger = new byte[Math.max(FIRST_BYTES, held + length + (held + length) / 2)];
      System.arraycopy(input, group, larger, 0, held);
      input = larger;
      position -= group;
      start -= group;
      end = held;
      group = 0;
    }
    bytes.readBytes(input, end, length);
    end += length;
  }

  /** Returns the request that {@link #next} found. */
  public Request request() {
    return request;
  }

  /** Returns about how many bytes have come after that request, which is 0 only if none has. */
  public int unread() {
    return end - (next < 0 ? position : group + cuts.distance(next, 0) - 1);
  }

  /** Returns about how much memory this holds. */
  public long footprint() {
    return input.length + request.overhead() + cuts.footprint();
  }

  /** Returns whether {@link #next} will begin another group. */
  public boolean isBetweenGroups() {
    return next < 0;
  }

  /**
   * Moves to the next request, or returns false if it has not all come.
   *
   * @param trusted whether the client has given the password, if there is one
   * @throws Refusal if the input is not the protocol or passes a limit; it cannot be read further
   */
  public boolean next(boolean trusted) {
    if (next < 0 && !cutGroup(trusted)) {
      return false;
    }
    next = peek(Math.max(0, next), request);
    return true;
  }

  /**
   * Shows one request of the group, and returns the place of the one after it, or -1.
   *
   * @param place 0 for the first, or what the last call returned
   */
  public int peek(int place, Request into) {
    into.point(input, group, cuts, place);
    return cuts.after(place);
  }

  /** Shows one word of the request that has a place in the group, and returns it. */
  public Bytes peekWord(int place, int index, Bytes into) {
    return into.wrap(input, group + cuts.distance(place, index), cuts.length(place, index));
  }

  /** Lists the places of the group's requests and counts them, or gives 0 if their sizes differ. */
  public int placesIfSameSize(int[] places) {
    int count = 0;
    for (int place = 0; place >= 0; place = cuts.after(place)) {
      if (cuts.words(place) != cuts.words(0)) {
        return 0;
      }
      places[count++] = place;
    }
    return count;
  }

  /** Passes over the requests of the group up to and including the one at a place. */
  public void skipThrough(int place) {
    next = cuts.after(place);
  }

  private boolean cutGroup(boolean trusted) {
    do {
      if (expected == 0) {
        group = position;
        cuts.clear();
        if (position == end) {
          rewind();
          return false;
        }
      }
      boolean isArray = expected > 0 || input[position] == '*';
      if (!(isArray ? cutArray(trusted) : cutLine())) {
        return false;
      }
    } while (cuts.isEmpty());
    for (int count = 1; trusted && count < GROUP_REQUESTS && cutAhead(); ) {
      count++;
    }
    return true;
  }

  /** Adds a request to the group. One that is broken or incomplete is left to begin the next. */
  private boolean cutAhead() {
    if (position == end || input[position] != '*' || position - group > GROUP_BYTES) {
      return false;
    }
    try {
      if (cutArray(true)) {
        return true;
      }
    } catch (Refusal inItsTurn) {
      // The requests before it are still run.
    }
    position = start;
    expected = 0;
    return false;
  }

  /**
   * Cuts a whole request of up to 9 words of up to 99 bytes, as most are. It is within every limit,
   * and its lengths can be read without a loop. For any other input this returns false, and changes
   * nothing.
   */
  private boolean cutShortArray() {
    byte[] input = this.input;
    int end = this.end;
    int at = position + 4;
    int words = at < end && isLineEnd(input, at - 2) ? input[at - 3] - '0' : 0;
    if (words < 1 || words > 9) {
      return false;
    }
    for (; words != 0 && end - at >= 5 && input[at] == '$'; words--) {
      int digits = input[at + 2] == '\r' ? 1 : 2;
      int tens = digits == 1 ? 0 : input[at + 1] - '0';
      int units = input[at + digits] - '0';
      int word = at + digits + 3;
      int length = 10 * tens + units;
      at = word + length + 2;
      if ((tens | units | (9 - tens) | (9 - units) | (end - at)) < 0
          || !isLineEnd(input, word - 2)
          || !isLineEnd(input, at - 2)) {
        break;
      }
      cuts.addWord(word - group, length);
    }
    if (words != 0) {
      cuts.dropWords();
      return false;
    }
    cuts.endRequest();
    position = at;
    return true;
  }

  private static boolean isLineEnd(byte[] input, int at) {
    return input[at] == '\r' && input[at + 1] == '\n';
  }

  private void rewind() {
    group = 0;
    position = 0;
    end = 0;
    if (footprint() > KEPT_BYTES) {
      input = new byte[FIRST_BYTES];
      request.release();
      cuts.release();
    }
  }

  private boolean cutArray(boolean trusted) {
    if (expected == 0) {
      start = position;
      if (cutShortArray()) {
        return true;
      }
      long words = readLength("invalid multibulk length");
      if (words == INCOMPLETE) {
        return false;
      }
      requireWithin(
          words, trusted ? Limits.WORDS : Limits.WORDS_BEFORE_PASSWORD, "a command", "words");
      position = afterLength;
      expected = (int) Math.max(0, words);
    }
    for (; expected != 0; expected--) {
      if (!cutWord(trusted)) {
        return false;
      }
    }
    cuts.endRequest();
    return true;
  }

  private boolean cutWord(boolean trusted) {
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
    cuts.addWord(afterLength - group, (int) length);
    position = wordEnd + 2;
    return true;
  }

  /** Reads the number on the line at the position, after the line's first byte. */
  private long readLength(String error) {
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

  private boolean cutLine() {
    for (int at = group; at < end; at++) {
      requireWithin(at - group, Limits.SHORT_COMMAND_BYTES, "a line", "bytes");
      if (input[at] == '\n') {
        new TypedLine(input, group, at).splitInto(cuts);
        cuts.endRequest();
        position = at + 1;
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
