package io.shmsketch.server.internal.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Collects replies as bytes. A command says what it means, such as a map or a truth value, and this
 * writes the form that the client's version of the protocol has for it.
 */
public final class Reply {
  private static final int FIRST_BYTES = 1024;
  private static final int KEPT_BYTES = 1 << 20;
  private static final int MAX_HEADER_BYTES = Numbers.MAX_INTEGER_BYTES + 3;
  private static final byte[] OK = "+OK\r\n".getBytes(UTF_8);

  private byte[] bytes = new byte[FIRST_BYTES];
  private int length;
  private boolean resp3;

  /** Where the reply to the current command begins. */
  private int start;

  public boolean isResp3() {
    return resp3;
  }

  public void useResp3(boolean resp3) {
    this.resp3 = resp3;
  }

  public byte[] array() {
    return bytes;
  }

  public int length() {
    return length;
  }

  public void clear() {
    length = 0;
    start = 0;
    if (bytes.length > KEPT_BYTES) {
      bytes = new byte[FIRST_BYTES];
    }
  }

  /** Takes back what was written after an earlier {@link #length}. */
  public void truncate(int length) {
    this.length = length;
  }

  /** Begins the reply to another command. */
  public void begin() {
    start = length;
  }

  public boolean isFull() {
    return length - start > Limits.REPLY_BYTES;
  }

  /** Refuses a reply that has passed its limit. A command that lists calls this as it goes. */
  public void requireRoom() {
    if (isFull()) {
      throw tooLong();
    }
  }

  public static Refusal tooLong() {
    return Refusal.tooLarge("the reply", Limits.REPLY_BYTES, "bytes");
  }

  public void append(Reply other) {
    put(other.bytes, 0, other.length);
  }

  public void ok() {
    put(OK, 0, OK.length);
  }

  public Reply status(String text) {
    line("+", text);
    return this;
  }

  /** Writes an error. The text may quote a client's words, so its line breaks become spaces. */
  public void error(String text) {
    line("-", text.replace('\r', ' ').replace('\n', ' '));
  }

  public void integer(long value) {
    header(':', value);
  }

  /** Writes 1 or 0, in either version. */
  public void oneIf(boolean value) {
    integer(value ? 1 : 0);
  }

  public void truth(boolean value) {
    if (resp3) {
      reserve(4);
      bytes[length++] = '#';
      bytes[length++] = (byte) (value ? 't' : 'f');
      endLine();
    } else {
      oneIf(value);
    }
  }

  public void real(double value) {
    if (resp3) {
      line(",", Numbers.spell(value));
    } else {
      bulk(Numbers.spell(value));
    }
  }

  public void nil() {
    nil('$');
  }

  /** Writes the nil that stands for an array, which only version 2 tells from the other. */
  public void nilArray() {
    nil('*');
  }

  public Reply bulk(String text) {
    bulk(text.getBytes(UTF_8));
    return this;
  }

  public void bulk(Bytes value) {
    bulk(value.array, value.offset, value.length);
  }

  public void bulk(byte @Nullable [] value) {
    if (value == null) {
      nil();
    } else {
      bulk(value, 0, value.length);
    }
  }

  public void bulk(byte[] value, int offset, int size) {
    header('$', size);
    put(value, offset, size);
    reserve(2);
    endLine();
  }

  /** Writes text that a client should show as it is. */
  public void verbatim(String text) {
    int header = length;
    bulk(resp3 ? "txt:" + text : text);
    if (resp3) {
      bytes[header] = '=';
    }
  }

  public void array(long size) {
    header('*', size);
  }

  /** Begins so many pairs of a name and a value. */
  public void map(long pairs) {
    header(resp3 ? '%' : '*', resp3 ? pairs : 2 * pairs);
  }

  public void set(long size) {
    header(resp3 ? '~' : '*', size);
  }

  /**
   * Writes a header, such as that of an {@link #array}, in front of all that was written after an
   * earlier {@link #length}. This is for a listing whose size is known only when it is over.
   */
  public void insertAt(int position, Runnable header) {
    int end = length;
    header.run();
    byte[] written = Arrays.copyOfRange(bytes, end, length);
    System.arraycopy(bytes, position, bytes, position + written.length, end - position);
    System.arraycopy(written, 0, bytes, position, written.length);
  }

  private void nil(char kindInResp2) {
    if (resp3) {
      reserve(3);
      bytes[length++] = '_';
      endLine();
    } else {
      header(kindInResp2, -1);
    }
  }

  private void header(char kind, long value) {
    reserve(MAX_HEADER_BYTES);
    bytes[length] = (byte) kind;
    length = Numbers.write(value, bytes, length + 1);
    endLine();
  }

  private void line(String kind, String text) {
    byte[] line = (kind + text + "\r\n").getBytes(UTF_8);
    put(line, 0, line.length);
  }

  private void endLine() {
    bytes[length++] = '\r';
    bytes[length++] = '\n';
  }

  private void put(byte[] source, int offset, int size) {
    reserve(size);
    System.arraycopy(source, offset, bytes, length, size);
    length += size;
  }

  private void reserve(int size) {
    if (bytes.length - length < size) {
      bytes = Arrays.copyOf(bytes, length + size + length / 2);
    }
  }
}
