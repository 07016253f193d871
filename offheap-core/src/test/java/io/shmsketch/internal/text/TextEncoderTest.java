package io.shmsketch.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextEncoderTest {
  /** The low byte of Ł is an ASCII letter. */
  @ParameterizedTest
  @ValueSource(chars = {'b', 'é', 'Ł'})
  void oneCharIsEncodedWhereverItIs(char odd) {
    TextEncoder encoder = new TextEncoder();
    for (int length = 1; length <= 60; length++) {
      for (int at = 0; at < length; at++) {
        String text = "a".repeat(at) + odd + "a".repeat(length - at - 1);
        byte[] target = new byte[3 + length * TextEncoder.MAX_BYTES_PER_CHAR];
        int size = encoder.encode(text, length, target, 3);
        assertThat(Arrays.copyOfRange(target, 3, 3 + size)).isEqualTo(text.getBytes(UTF_8));
      }
    }
  }
}
