package io.shmsketch.cli.input.field;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetEncoder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values that JSON pointers (RFC 6901) name in a line of JSON. A string gives its UTF-8
 * bytes, and a number its shortest plain decimal, so equal values are equal however they are
 * written.
 */
final class JsonFields extends Fields {
  private static final int MAX_DEPTH = 200;
  private static final int MAX_DIGITS = 1000;
  private static final JsonFactory FACTORY =
      new JsonFactoryBuilder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MAX_DEPTH)
                  .maxNumberLength(MAX_DIGITS)
                  .build())
          .build();

  private final List<String> names;
  private final CharsetEncoder encoder = UTF_8.newEncoder();

  /**
   * For each depth and slot, what is left of the pointer. It is null where that leads elsewhere.
   */
  private final @Nullable JsonPointer[][] rests;

  private int filled;

  JsonFields(List<String> pointers) {
    super(pointers.size());
    this.names = pointers;
    this.rests = new JsonPointer[MAX_DEPTH + 1][pointers.size()];
    for (int slot = 0; slot < slots(); slot++) {
      rests[0][slot] = JsonPointer.compile(pointers.get(slot));
    }
  }

  @Override
  public void split(byte[] record, int from, int to) {
    filled = 0;
    Arrays.fill(starts, -1);
    try (JsonParser parser = FACTORY.createParser(record, from, to - from)) {
      if (parser.nextToken() != null) {
        visit(parser, 0);
      }
      if (parser.nextToken() != null) {
        throw new IllegalArgumentException("it holds more than one JSON value");
      }
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(explain(e), e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    for (int slot = 0; slot < slots(); slot++) {
      if (starts[slot] < 0) {
        throw new IllegalArgumentException("it has no " + names.get(slot));
      }
    }
  }

  private static String explain(JsonProcessingException e) {
    if (e instanceof StreamConstraintsException) {
      return "its JSON is past a limit: " + e.getOriginalMessage().replaceFirst(", from `.*`", "");
    }
    String cause =
        e.getOriginalMessage().replaceFirst("(?s)( \\(start marker| \\(for |: enable).*", "");
    if (e instanceof JsonEOFException || cause.contains("end-of-input")) {
      return "its JSON is not complete; JSON Lines has one whole value on each line";
    }
    return "it is not valid JSON: "
        + cause
        + (cause.contains("UTF-8") ? "; name its encoding with --encoding" : "");
  }

  /** Reads the value at which the parser stands, which at least one pointer leads to or through. */
  private void visit(JsonParser parser, int depth) throws IOException {
    @Nullable JsonPointer[] here = rests[depth];
    for (int slot = 0; slot < here.length; slot++) {
      JsonPointer rest = here[slot];
      if (rest != null && rest.matches()) {
        take(parser, slot);
      }
    }
    if (!parser.currentToken().isStructStart()) {
      return;
    }
    boolean object = parser.isExpectedStartObjectToken();
    for (int index = 0; !parser.nextToken().isStructEnd(); index++) {
      String name = object ? parser.currentName() : null;
      if (object) {
        parser.nextToken();
      }
      boolean wanted = false;
      for (int slot = 0; slot < here.length; slot++) {
        JsonPointer rest = here[slot];
        if (rest != null) {
          rest = object ? rest.matchProperty(name) : rest.matchElement(index);
        }
        rests[depth + 1][slot] = rest;
        wanted |= rest != null;
      }
      if (wanted) {
        visit(parser, depth + 1);
      } else {
        parser.skipChildren();
      }
    }
  }

  private void take(JsonParser parser, int slot) throws IOException {
    JsonToken token = parser.currentToken();
    if (starts[slot] >= 0) {
      throw new IllegalArgumentException("it has " + names.get(slot) + " twice");
    }
    if (token == JsonToken.VALUE_NULL || token.isStructStart()) {
      throw new IllegalArgumentException(
          names.get(slot)
              + " is "
              + switch (token) {
                case START_OBJECT -> "an object";
                case START_ARRAY -> "an array";
                default -> "null";
              }
              + ", not a string, a number or a boolean");
    }
    if (token.isNumeric() && !isShortestDecimal(parser)) {
      BigDecimal number = parser.getDecimalValue().stripTrailingZeros();
      boolean huge = Math.abs((long) number.scale()) > MAX_DIGITS;
      char[] digits = (huge ? number.toString() : number.toPlainString()).toCharArray();
      append(slot, digits, 0, digits.length);
    } else {
      append(slot, parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
    }
  }

  private static boolean isShortestDecimal(JsonParser parser) throws IOException {
    String number = parser.getText();
    return parser.currentToken() == JsonToken.VALUE_NUMBER_INT
        ? !number.equals("-0")
        : !number.endsWith("0") && number.indexOf('e') < 0 && number.indexOf('E') < 0;
  }

  private void append(int slot, char[] chars, int offset, int length) {
    if (filled + 3 * length > bytes.length) { // a char takes at most three bytes
      bytes = Arrays.copyOf(bytes, 2 * (filled + 3 * length));
    }
    ByteBuffer target = ByteBuffer.wrap(bytes, filled, bytes.length - filled);
    if (encoder.reset().encode(CharBuffer.wrap(chars, offset, length), target, true).isError()) {
      throw new IllegalArgumentException(names.get(slot) + " has half of a surrogate pair");
    }
    starts[slot] = filled;
    filled = target.position();
    ends[slot] = filled;
  }
}
