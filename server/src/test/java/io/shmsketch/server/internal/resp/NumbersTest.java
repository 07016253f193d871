package io.shmsketch.server.internal.resp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NumbersTest {
  @Test
  void decimalsOfEveryLengthAreRoundedAsTheJdkRoundsThem() {
    Random random = new Random(1);
    for (int i = 0; i < 50_000; i++) {
      StringBuilder text = new StringBuilder();
      random.ints(1 + random.nextInt(18), 0, 10).forEach(text::append);
      text.insert(random.nextInt(text.length() + 1), random.nextBoolean() ? "." : "");
      text.insert(0, random.nextBoolean() ? "-" : "");
      assertThat(Numbers.real(Bytes.of(text.toString()), "bad"))
          .as("%s", text)
          .isEqualTo(Double.parseDouble(text.toString()));
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 7, -7, Long.MAX_VALUE, Long.MIN_VALUE})
  void anIntegerIsReadAsItIsWritten(long value) {
    byte[] text = new byte[Numbers.MAX_INTEGER_BYTES];
    Bytes word = new Bytes(text, 0, Numbers.write(value, text, 0));
    assertThat(word).hasToString(Long.toString(value));
    assertThat(Numbers.integer(word)).isEqualTo(value);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "9223372036854775808",
        "-9223372036854775809",
        "9999999999999999999",
        "-9999999999999999999",
        "18446744073709551617",
        "-0",
        "01",
        "+1",
        "-"
      })
  void anIntegerThatIsTooLargeOrNotPlainIsRefused(String word) {
    assertThatThrownBy(() -> Numbers.integer(Bytes.of(word))).isInstanceOf(Refusal.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-", ".", "-.", "1..", "1.2.3", "--1", "1-", "1 "})
  void otherWordsAreRefused(String word) {
    assertThatThrownBy(() -> Numbers.real(Bytes.of(word), "bad")).isInstanceOf(Refusal.class);
  }
}
