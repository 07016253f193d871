package io.shmsketch.internal.legacy;

import io.shmsketch.Sketch;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Nest;
import io.shmsketch.internal.type.Spec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/** Reads a map of release 2, whose sketches are the values of {@link OldChains}. */
public final class OldMap<T extends Sketch> {
  private final Memory root;
  private final OldChains.Shape shape;
  private final KeyHasher hasher;
  private final int alignment;
  private final Nest<T> nest;

  /** The keys, oldest first. Nobody writes the file any more, so they are listed once. */
  private @Nullable Map<ByteBuffer, OldChains.Found> keys;

  public OldMap(Memory root, OldChains.Shape shape, Spec<T> inner, KeyHasher hasher, Nest<T> nest) {
    this(root, shape, hasher, alignment(inner), nest);
  }

  private OldMap(
      Memory root, OldChains.Shape shape, KeyHasher hasher, int alignment, Nest<T> nest) {
    this.root = root;
    this.shape = shape;
    this.hasher = hasher;
    this.alignment = alignment;
    this.nest = nest;
  }

  public static OldChains.Shape shape(Spec<?> inner, long capacity, int maxKeyBytes) {
    long valueBytes = inner.layout().bodyBytes() + alignment(inner) - Long.BYTES;
    return new OldChains.Shape(capacity, maxKeyBytes, valueBytes, 0);
  }

  private static int alignment(Spec<?> inner) {
    return inner.layout().bodyBytes() >= 2048 ? BitUtil.CACHE_LINE_LENGTH : Long.BYTES;
  }

  public Nest<T> nest() {
    return nest;
  }

  public OldMap<T> withNest(Nest<T> other) {
    return new OldMap<>(root, shape, hasher, alignment, other);
  }

  public @Nullable T get(ByteBuffer key) {
    OldChains.Found found = keys().get(key);
    return found == null ? null : sketchOf(found);
  }

  public void forEach(BiConsumer<byte[], T> action) {
    keys().values().forEach(found -> action.accept(found.key().clone(), sketchOf(found)));
  }

  private T sketchOf(OldChains.Found found) {
    return nest.attach(
        found.memory(), BitUtil.align(found.value(), alignment), found.address(), null);
  }

  private synchronized Map<ByteBuffer, OldChains.Found> keys() {
    root.requireOpen();
    if (keys == null) {
      List<OldChains.Found> all = new ArrayList<>();
      new OldChains(root, shape, hasher).forEach(all::add);
      all.sort(Comparator.comparingLong(OldChains.Found::address));
      Map<ByteBuffer, OldChains.Found> byKey = new LinkedHashMap<>();
      all.forEach(found -> byKey.put(ByteBuffer.wrap(found.key()), found));
      keys = byKey;
    }
    return keys;
  }
}
