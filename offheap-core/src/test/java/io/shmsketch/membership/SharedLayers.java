package io.shmsketch.membership;

import io.shmsketch.SketchSpec;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.kernel.growing.Layers;
import io.shmsketch.internal.memory.Backing;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A growing filter whose handles map its layers separately, as processes do. A handle maps a layer
 * just after it reads the top, so code that runs at a mapping stands for a stop there.
 */
final class SharedLayers implements Backing {
  final GrowingBloomFilter rival;
  private final ByteBuffer[] root;
  private final Map<Long, Memory> layers = new HashMap<>();
  private final AtomicReference<Runnable> onMapping = new AtomicReference<>(() -> {});

  SharedLayers(SketchSpec<GrowingBloomFilter> spec) {
    root = new ByteBuffer[] {ByteBuffer.allocateDirect((int) spec.sizeInBytes())};
    rival = ((Spec<GrowingBloomFilter>) spec).create(new Memory(root, this), FileIdentity.NONE);
  }

  GrowingBloomFilter open() throws IOException {
    return Header.parse(root[0]).open(new Memory(root, this), GrowingBloomFilter.class);
  }

  void atNextMapping(Runnable action) {
    onMapping.set(action);
  }

  /** Makes a layer count as empty. A kill or a power loss can lose counts. */
  void forgetCount(int layer) {
    root[0].putLong((int) Layers.SAMPLES_OFFSET + Long.BYTES * layer, 0);
  }

  @Override
  public Optional<Memory> extent(long offset, long bytes, boolean create) {
    onMapping.getAndSet(() -> {}).run();
    return Optional.of(layers.computeIfAbsent(offset, at -> Memory.allocate(bytes)));
  }
}
