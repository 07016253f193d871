package io.shmsketch.cli.input.field;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** The reader of JSON Lines, against Jackson. */
class JsonFieldsTest {
  private static final List<String> POINTERS = List.of("/k", "/a~1b/1/é");
  private static final String SAMPLE =
      "{\"x\":[true,null,{\"k\":-0.5e+3},[]],\"\\u006b\" : \"v\\n\\ud83d\\udd11 long enough\","
          + "\"a/b\":[0,{\"é\":12.50,\"\":{}}],\"n\":1234567890123}";
  private static final String EDITS = "{}[]\",:\\ \t01-.eEu/ké\u0001";
  private static final JsonFactory JACKSON =
      JsonFactory.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  /** Returns the chosen values, or nothing for a bad record. */
  private static List<String> read(Fields fields, String line, Charset charset) {
    byte[] record = line.getBytes(charset);
    byte[] padded = Arrays.copyOf(record, record.length + 17);
    padded[record.length] = '\n';
    try {
      fields.split(padded, 0, record.length);
    } catch (IllegalArgumentException bad) {
      return List.of();
    }
    List<String> values = new ArrayList<>();
    for (int slot = 0; slot < fields.slots(); slot++) {
      int start = fields.start(slot);
      values.add(new String(fields.bytes(), start, fields.end(slot) - start, charset));
    }
    return values;
  }

  private static List<String> readByJackson(String line) {
    String[] values = new String[POINTERS.size()];
    try (JsonParser parser = JACKSON.createParser(line)) {
      do {
        JsonToken token = parser.nextToken();
        int slot = POINTERS.indexOf(parser.getParsingContext().pathAsPointer().toString());
        if (slot >= 0 && token != JsonToken.FIELD_NAME) {
          String text = parser.getText();
          boolean usable = token.isScalarValue() && token != JsonToken.VALUE_NULL;
          if (values[slot] != null || !usable || !UTF_8.newEncoder().canEncode(text)) {
            return List.of();
          }
          values[slot] =
              token.isNumeric()
                  ? parser.getDecimalValue().stripTrailingZeros().toPlainString()
                  : text;
        }
      } while (!parser.getParsingContext().inRoot());
      boolean whole = parser.nextToken() == null && !Arrays.asList(values).contains(null);
      return whole ? List.of(values) : List.of();
    } catch (IOException malformed) {
      return List.of();
    }
  }

  @Test
  void damagedLinesAreReadOrRefusedAsJacksonDoes() {
    SplittableRandom random = new SplittableRandom(1);
    Fields fields = new JsonFields(POINTERS);
    assertThat(read(fields, SAMPLE, UTF_8)).containsExactly("v\n🔑 long enough", "12.5");
    int good = 0;
    for (int i = 0; i < 20_000; i++) {
      StringBuilder line = new StringBuilder(SAMPLE);
      for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
        int at = random.nextInt(line.length());
        int pick = random.nextInt(EDITS.length());
        line.replace(at, at + random.nextInt(2), EDITS.substring(pick, pick + random.nextInt(2)));
      }
      line.setLength(i % 20 == 0 ? 1 + random.nextInt(line.length()) : line.length());
      List<String> expected = readByJackson(line.toString());
      assertThat(read(fields, line.toString(), UTF_8)).as("%s", line).isEqualTo(expected);
      good += expected.isEmpty() ? 0 : 1;
    }
    assertThat(good).isBetween(2000, 18_000);
  }

  @Test
  void aValueThatWasNotChosenDoesNotMatter() {
    String line = "{\"a\":[NaN,-Infinity,1e99999999999,\"\\ud800\"],\"\\ud800\":0,\"k\":1}";
    assertThat(read(new JsonFields(List.of("/k")), line, UTF_8)).containsExactly("1");
  }

  @Test
  void overlongUtf8StaysAsItIs() {
    String slash = "\u00c0\u00af";
    assertThat(read(new JsonFields(List.of("/k")), "{\"k\":\"\\t" + slash + "\"}", ISO_8859_1))
        .containsExactly("\t" + slash);
    assertThat(read(new JsonFields(List.of("/~1")), "{\"" + slash + "\":1}", ISO_8859_1)).isEmpty();
  }
}
