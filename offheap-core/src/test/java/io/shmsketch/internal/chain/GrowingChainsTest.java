package io.shmsketch.internal.chain;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.KeyType;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GrowingChainsTest {
  private static final KeyHasher HASHER = HashFunction.XXH3_64.hasher(1, KeyType.UNDECLARED, 64);

  private static GrowingChains chains(long valueBytes) {
    GrowingShape shape = new GrowingShape(1, 64, valueBytes);
    return new GrowingChains(Memory.allocate(HeaderBytes.BYTES + shape.bodyBytes()), shape, HASHER);
  }

  private static long add(GrowingChains chains, long key, GrowingChains.Initializer initializer) {
    try (KeyView view = HASHER.view("k".repeat((int) key % 50) + key)) {
      return chains.findOrAdd(view, initializer, key);
    }
  }

  private static List<Long> values(GrowingChains chains) {
    List<Long> values = new ArrayList<>();
    chains.forEach(
        record -> values.add(chains.memoryOf(record).getPlain(chains.valueOffset(record))));
    return values;
  }

  @ParameterizedTest
  @CsvSource({"8, 20000", "1048576, 20"})
  void recordsKeepTheirAddressesAndValuesAsTheTableGrows(long valueBytes, int keys) {
    GrowingChains chains = chains(valueBytes);
    List<Long> added = new ArrayList<>();
    for (long key = 0; key < keys; key++) {
      added.add(-add(chains, key, Memory::putPlain));
    }
    List<Long> values = values(chains);
    for (int key = 0; key < keys; key++) {
      assertThat(add(chains, key, Memory::putPlain)).isPositive().isEqualTo(added.get(key));
      assertThat(values.get(key)).isEqualTo(key);
    }
    assertThat(values).hasSize(keys);
    chains.verify();
  }

  @Test
  void theLoserOfARaceLeavesNoTraceInALaterValue() {
    GrowingChains chains = chains(16);
    long[] winner = {0};
    long found =
        add(
            chains,
            7,
            (memory, offset, key) -> {
              memory.putPlain(offset, -1);
              winner[0] = -add(chains, key, Memory::putPlain);
            });
    add(chains, 8, (memory, offset, key) -> {});
    assertThat(found).isEqualTo(winner[0]);
    assertThat(values(chains)).containsExactly(7L, 0L);
    chains.verify();
  }
}
