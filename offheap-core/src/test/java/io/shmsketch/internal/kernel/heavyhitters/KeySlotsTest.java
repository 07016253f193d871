package io.shmsketch.internal.kernel.heavyhitters;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.testkit.Race;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class KeySlotsTest {
  @Test
  void noReaderSeesATornKeyWhileASlotIsFoughtOver() {
    KeySlots slots = new KeySlots(Memory.allocate(KeySlots.BYTES + 64), 64);
    AtomicLong whole = new AtomicLong();
    Race.run(
        3,
        thread -> {
          byte[] own = new byte[64];
          Arrays.fill(own, (byte) thread);
          KeyView view = new KeyView().setStored(own, 64, HashFunction.XXH3_64.hasher(0));
          for (int i = 0; i < 300_000; i++) {
            long mine = slots.take(0, slots.control(0), 0, view);
            if (mine != 0) {
              slots.publish(0, KeySlots.BYTES, mine, view, 1, 0);
            }
            long control = slots.control(0);
            byte[] key = slots.key(0, KeySlots.BYTES, control);
            if (key != null && KeySlots.isLive(control, 0)) {
              assertThat(Arrays.mismatch(key, 0, 63, key, 1, 64)).isEqualTo(-1);
              whole.incrementAndGet();
            }
          }
        });
    assertThat(whole).hasPositiveValue();
  }
}
