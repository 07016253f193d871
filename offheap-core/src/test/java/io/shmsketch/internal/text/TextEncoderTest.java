package io.shmsketch.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextEncoderTest {
  private static byte[] encoded(CharSequence text) {
    byte[] target = new byte[text.length() * TextEncoder.MAX_BYTES_PER_CHAR];
    return Arrays.copyOf(target, TextEncoder.encode(text, text.length(), target, 0));
  }

  @Test
  void everyCodePointIsEncodedAsTheJdkDoes() {
    StringBuilder all = new StringBuilder();
    IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
        .filter(codePoint -> Character.getType(codePoint) != Character.SURROGATE)
        .forEach(all::appendCodePoint);
    byte[] expected = all.toString().getBytes(UTF_8);
    assertThat(Arrays.mismatch(encoded(all), expected)).isEqualTo(-1);
    assertThat(Arrays.mismatch(encoded(all.toString()), expected)).isEqualTo(-1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a\uD83D", "a\uD83Db", "a\uDE00", "a\uDE00\uD83D", "a\uD83D\uD83D\uDE00"})
  void aLoneSurrogateIsRefused(String text) {
    assertThatThrownBy(() -> encoded(text)).hasMessageContaining("lone surrogate at index 1");
  }

  /** The low byte of Ł is an ASCII letter. */
  @ParameterizedTest
  @ValueSource(chars = {'b', 'é', 'Ł'})
  void oneCharIsEncodedWhereverItIs(char odd) {
    for (int length = 1; length <= 60; length++) {
      for (int at = 0; at < length; at++) {
        String text = "a".repeat(at) + odd + "a".repeat(length - at - 1);
        byte[] target = new byte[3 + length * TextEncoder.MAX_BYTES_PER_CHAR];
        int size = TextEncoder.encode(text, length, target, 3);
        assertThat(Arrays.copyOfRange(target, 3, 3 + size)).isEqualTo(text.getBytes(UTF_8));
      }
    }
  }
}
