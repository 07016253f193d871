package io.shmsketch.frequency;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.SketchSpec;
import io.shmsketch.internal.kernel.heavyhitters.KeySlots;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.testkit.Race;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class HeavyHittersTest extends TopKeysContract<HeavyHitters> {
  @Override
  protected SketchSpec<HeavyHitters> spec() {
    return HeavyHitters.spec(0.001);
  }

  @Test
  void noReaderSeesATornKeyWhileSlotsAreFoughtOver() {
    Memory memory = Memory.allocate(KeySlots.slotBytes(64));
    KeySlots slots = new KeySlots(memory, 64);
    AtomicLong whole = new AtomicLong();
    Race.run(
        3,
        thread -> {
          byte[] mine = new byte[64];
          Arrays.fill(mine, (byte) thread);
          KeyView view = new KeyView().setStored(mine, 64, HashFunction.XXH3_64.hasher(0));
          for (int i = 0; i < 300_000; i++) {
            slots.write(0, slots.control(0), thread, view, 0);
            long control = slots.control(0);
            byte[] key = slots.read(0, 0);
            if (key != null) {
              assertThat(Arrays.mismatch(key, 0, 63, key, 1, 64)).isEqualTo(-1);
              whole.incrementAndGet();
            } else { // a published key that cannot be read is a lost key
              assertThat(KeySlots.holdsKey(control) && slots.control(0) == control).isFalse();
            }
          }
        });
    assertThat(whole).hasPositiveValue();
  }
}
