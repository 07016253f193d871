package io.shmsketch.server.internal.keyspace;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyNamesTest {
  @Test
  void anOrdinaryKeyIsItsOwnName() {
    for (String key : List.of("orders", "user:1", "100%", "naïve 名前", "a.b")) {
      assertThat(KeyNames.nameOf(Bytes.of(key))).isEqualTo(key);
    }
    assertThat(KeyNames.nameOf(Bytes.of("../%2F"))).isEqualTo("%2E.%2F%252F");
    assertThat(KeyNames.keyOf(KeyNames.STRINGS)).isEmpty();
  }

  @Test
  void anyKeyHasANameInTheStoreThatLeadsBackToIt(@TempDir Path directory) throws IOException {
    String[] pieces =
        "% %2F %4C- 2 F . / \\ \0 \177 \302\205 \303\251 \377 \355\240\200 $ keys".split(" ", -1);
    SplittableRandom random = new SplittableRandom(1);
    try (SketchStore store = SketchStore.open(directory)) {
      for (int run = 0; run < 3000; run++) {
        StringBuilder text = new StringBuilder();
        for (int i = random.nextInt(run % 10 == 0 ? 80 : 5); i > 0; i--) {
          text.append(pieces[random.nextInt(pieces.length)]);
        }
        Bytes key = Bytes.of(text.toString().getBytes(ISO_8859_1));
        String name = KeyNames.nameOf(key);
        assertThat(store.pathOf(name).getParent()).isEqualTo(directory);
        if (!KeyNames.isDigest(name)) {
          assertThat(KeyNames.keyOf(name)).contains(key);
        }
      }
    }
  }
}
