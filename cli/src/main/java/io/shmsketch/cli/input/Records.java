package io.shmsketch.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.cli.input.field.CsvHeader;
import io.shmsketch.cli.output.Output;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import org.jspecify.annotations.Nullable;

/**
 * A block of consecutive records of one input, as they were written. The input is read straight
 * into its array.
 *
 * <p>They are kept unparsed because their meaning depends on the sketch, which another process may
 * replace between the moment that a record is read and the moment that it is applied.
 */
public final class Records {
  // A RecordReader fills in these fields.
  final int[] starts;
  final int[] ends;
  final int[] lineOffsets;
  byte[] bytes = {};
  int size;
  long firstLine;
  boolean ascii;
  boolean keepsLineEnds;
  String input = "";
  @Nullable CsvHeader header;
  byte @Nullable [] headerLine;
  @Nullable BadRecord problem;

  Records(int capacity) {
    this.starts = new int[capacity];
    this.ends = new int[capacity];
    this.lineOffsets = new int[capacity];
  }

  public int size() {
    return size;
  }

  /** Returns the name of the input, for messages. */
  public String input() {
    return input;
  }

  /** Returns the number of the line on which a record starts. */
  public long lineNumber(int index) {
    return firstLine + lineOffsets[index];
  }

  /** Returns the header of a CSV input. */
  public @Nullable CsvHeader header() {
    return header;
  }

  /** Returns a CSV input's header as it was written, with its line end, in its first block only. */
  public byte @Nullable [] headerLine() {
    return headerLine;
  }

  /** Returns what could not be read, or cut into a record, right after these records. */
  public @Nullable BadRecord problem() {
    return problem;
  }

  /** Appends a record byte for byte, and ends its line. */
  void print(int index, Output out) {
    int end = ends[index];
    end += keepsLineEnds && bytes[end] == '\r' ? 1 : 0;
    out.bytes(bytes, starts[index], end - starts[index]).endLine();
  }

  /** Returns the line of the first record that is not valid UTF-8, or 0. */
  long firstLineNotUtf8() {
    if (ascii || size == 0) {
      return 0;
    }
    CharsetDecoder decoder = UTF_8.newDecoder();
    CharBuffer discard = CharBuffer.allocate(1024);
    ByteBuffer rest = ByteBuffer.wrap(bytes, starts[0], ends[size - 1] - starts[0]);
    while (rest.hasRemaining()) {
      if (decoder.decode(rest, discard.clear(), true).isError()) {
        int index = 0;
        while (ends[index] <= rest.position()) {
          index++;
        }
        return lineNumber(index);
      }
    }
    return 0;
  }
}
