package io.shmsketch.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.cli.text.Escapes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.HexFormat;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class KeySpellerTest {
  /** These make text, controls, a direction override, a byte-order mark and broken sequences. */
  private static final byte[] PIECES =
      HexFormat.of().parseHex("00090a20205c61617fc2c3a985e280aeefbbbff09fff");

  @Test
  void itSpellsAnyBytesAsEscapesDoes() throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    Output out = new Output(Channels.newChannel(printed), () -> false);
    byte[] bytes = new byte[9];
    for (int round = 0; round < 20_000; round++) {
      for (int at = 0; at < bytes.length; at++) {
        bytes[at] = PIECES[random.nextInt(PIECES.length)];
      }
      int length = random.nextInt(8);
      printed.reset();
      out.escaped(bytes, 1, length).flush();
      assertThat(printed.toString(UTF_8)).isEqualTo(Escapes.escape(bytes, 1, length));
    }
  }
}
