package io.shmsketch.keyed;

import io.shmsketch.Health;
import io.shmsketch.KeyAccess;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.Statistics;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.exact.StoredKey;
import io.shmsketch.handle.AbstractSketch;
import io.shmsketch.internal.chain.Chains;
import io.shmsketch.internal.chain.GrowingChains;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Nest;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.keyed.HandleCache.Entry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * A sketch for each key, all of one spec and in one file, which grows as keys arrive. Processes
 * that race to create a key get the same sketch. Keys are never removed.
 *
 * <p>An <em>inner</em> sketch is an ordinary one, which can be exported or merged, and its handle
 * may be kept. It lives as long as the map: it throws {@link SketchRetiredException} on updates
 * once the map is replaced or deleted, and closes when the map does. Its own {@code close} does
 * nothing, and its {@code flush} and {@code preTouch} act on the whole map.
 *
 * <p>The first lookup of a key makes a handle, which this map keeps on the heap, with the key:
 * about 200 bytes more than the key for a HyperLogLog. Later lookups make no garbage.
 *
 * <p>A machine crash can tear a map. Opening one that may be torn fails, unless a snapshot restores
 * it.
 *
 * @param <T> the type of the inner sketches
 */
public final class SketchMap<T extends Sketch> extends AbstractSketch implements Mergeable {
  private static final int DEFAULT_MAX_KEY_BYTES = 1024;
  private static final int HEALTH_SAMPLE = 256;

  private final Attachment attachment;
  private final SketchMapLayout<T> layout;
  private final InnerSketches<T> sketches;

  // A key that has been seen finds its handle on the heap alone. A long and a String have caches of
  // their own, which spare them encoding and hashing; every other form goes by the key's hash.
  private final HandleCache<T> byLong = new HandleCache<>();
  private final HandleCache<T> byString = new HandleCache<>();
  private final HandleCache<T> byHash = new HandleCache<>();

  SketchMap(Attachment attachment, SketchMapLayout<T> layout) {
    super(attachment);
    this.attachment = attachment;
    this.layout = layout;
    this.sketches =
        new InnerSketches<>(
            new GrowingChains(memory, layout.shape(), hasher),
            new Nest<>(this, layout.inner()),
            layout.alignment());
  }

  private SketchMap(SketchMap<T> map, EpochClock clock) {
    super(map.attachment);
    this.attachment = map.attachment;
    this.layout = map.layout;
    this.sketches = map.sketches.withClock(Objects.requireNonNull(clock));
  }

  /**
   * Returns the spec of a map of sketches of {@code inner}, under keys of up to 1,024 bytes. The
   * file starts with room for about {@code capacity} keys, and grows past that.
   *
   * <p>The seed and key type of the returned spec apply to the map's own keys, and those of {@code
   * inner} to what goes into its sketches. The map's seed is random unless it is set.
   *
   * @throws IllegalArgumentException if sketches of {@code inner} grow
   */
  public static <T extends Sketch> SketchSpec<SketchMap<T>> spec(
      SketchSpec<T> inner, long capacity) {
    return spec(inner, capacity, DEFAULT_MAX_KEY_BYTES);
  }

  /** As {@link #spec(SketchSpec, long)}, for keys of up to {@code maxKeyBytes}, at most 16,384. */
  public static <T extends Sketch> SketchSpec<SketchMap<T>> spec(
      SketchSpec<T> inner, long capacity, int maxKeyBytes) {
    return Spec.withRandomSeed(new SketchMapLayout<>((Spec<T>) inner, capacity, maxKeyBytes));
  }

  /** Returns the inner spec of a map's spec, or nothing for any other spec. */
  public static Optional<SketchSpec<?>> innerSpecOf(SketchSpec<?> spec) {
    return ((Spec<?>) spec).layout() instanceof SketchMapLayout<?> map
        ? Optional.of(map.inner())
        : Optional.empty();
  }

  /**
   * Returns a sketch that was opened or read without its spec, as a map of {@code inner}. That may
   * also be a superclass or interface of the inner sketches.
   *
   * @throws SpecMismatchException if it is anything else
   */
  @SuppressWarnings("unchecked") // the inner type is checked, and a map only hands sketches out
  public static <T extends Sketch> SketchMap<T> cast(Sketch sketch, Class<T> inner) {
    ((Spec<?>) sketch.spec()).requireHandle(SketchMap.class);
    SketchMap<T> map = (SketchMap<T>) sketch;
    map.layout.inner().requireHandle(inner);
    return map;
  }

  /** Returns the spec of every inner sketch. */
  public SketchSpec<T> innerSpec() {
    return layout.inner();
  }

  /**
   * Returns a view whose inner sketches read {@code clock}, as their own {@code withClock} says, if
   * they have any use for one. Closing either map closes both.
   */
  public SketchMap<T> withClock(EpochClock clock) {
    return new SketchMap<>(this, clock);
  }

  /**
   * Returns a key's sketch, and first adds an empty one if the key is new. This counts as an update
   * even if the key is there, so a read-only handle calls {@link #get(long)} instead.
   *
   * @throws UncheckedIOException if the file must grow and there is no space; nothing changes
   */
  public T getOrCreate(long key) {
    beforeUpdate();
    return Objects.requireNonNull(lookUp(key, true));
  }

  /** As {@link #getOrCreate(long)}, for text. */
  public T getOrCreate(CharSequence key) {
    beforeUpdate();
    return Objects.requireNonNull(lookUp(key, true));
  }

  /** As {@link #getOrCreate(long)}, for an array. */
  public T getOrCreate(byte[] key) {
    return getOrCreate(key, 0, key.length);
  }

  /** As {@link #getOrCreate(long)}, for a range of an array. */
  public T getOrCreate(byte[] key, int offset, int length) {
    beforeUpdate();
    return Objects.requireNonNull(lookUp(key, offset, length, true));
  }

  /** As {@link #getOrCreate(long)}, for a buffer's remaining bytes. */
  public T getOrCreate(ByteBuffer key) {
    return getOrCreate(key, key.position(), key.remaining());
  }

  /** As {@link #getOrCreate(long)}, for an absolute range of a buffer. */
  public T getOrCreate(ByteBuffer key, int offset, int length) {
    return getOrCreate(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #getOrCreate(long)}, for a whole Agrona buffer. */
  public T getOrCreate(DirectBuffer key) {
    return getOrCreate(key, 0, key.capacity());
  }

  /** As {@link #getOrCreate(long)}, for a range of an Agrona buffer. */
  public T getOrCreate(DirectBuffer key, int offset, int length) {
    return getOrCreate(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #getOrCreate(long)}, for a range of any other buffer. */
  public <S> T getOrCreate(S key, long offset, long length, KeyAccess<S> access) {
    beforeUpdate();
    return Objects.requireNonNull(lookUp(hasher.view(key, offset, length, access), true));
  }

  /** Returns a key's sketch, or null if the key is absent. */
  public @Nullable T get(long key) {
    memory.requireOpen();
    return lookUp(key, false);
  }

  /** As {@link #get(long)}, for text. */
  public @Nullable T get(CharSequence key) {
    memory.requireOpen();
    return lookUp(key, false);
  }

  /** As {@link #get(long)}, for an array. */
  public @Nullable T get(byte[] key) {
    return get(key, 0, key.length);
  }

  /** As {@link #get(long)}, for a range of an array. */
  public @Nullable T get(byte[] key, int offset, int length) {
    memory.requireOpen();
    return lookUp(key, offset, length, false);
  }

  /** As {@link #get(long)}, for a buffer's remaining bytes. */
  public @Nullable T get(ByteBuffer key) {
    return get(key, key.position(), key.remaining());
  }

  /** As {@link #get(long)}, for an absolute range of a buffer. */
  public @Nullable T get(ByteBuffer key, int offset, int length) {
    return get(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #get(long)}, for a whole Agrona buffer. */
  public @Nullable T get(DirectBuffer key) {
    return get(key, 0, key.capacity());
  }

  /** As {@link #get(long)}, for a range of an Agrona buffer. */
  public @Nullable T get(DirectBuffer key, int offset, int length) {
    return get(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #get(long)}, for a range of any other buffer. */
  public <S> @Nullable T get(S key, long offset, long length, KeyAccess<S> access) {
    memory.requireOpen();
    return lookUp(hasher.view(key, offset, length, access), false);
  }

  /** Returns the number of keys. Reads the whole table, but no sketch. */
  public long size() {
    long[] size = {0};
    sketches.table.forEach(record -> size[0]++);
    return size[0];
  }

  /**
   * Visits each key once with its sketch, oldest first. That includes every key added before this
   * call, and perhaps some added during it. The map keeps none of these handles, but a caller may.
   */
  public void forEach(BiConsumer<? super StoredKey, ? super T> action) {
    sketches.table.forEach(
        record -> action.accept(StoredKey.of(sketches.table.keyOf(record)), sketches.at(record)));
  }

  /**
   * Adds the space that the file will need next, so that no lookup has to. Returns false if the map
   * is at its size limit.
   */
  public boolean prepareGrowth() throws IOException {
    memory.requireOpen();
    try {
      return sketches.table.prepareGrowth();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /**
   * Merges each sketch of another map into this map's sketch of the same key, which is created if
   * it is new. The maps may differ in capacity and in their own seeds. Both may be in use, and the
   * merge is not atomic.
   *
   * @throws SpecMismatchException if the inner sketches do not merge, or if this map cannot take
   *     one of the other's keys; nothing changes
   * @throws UpdateRefusedException if any inner sketch refuses its merge; nothing changes, unless
   *     writers filled that sketch during this call
   */
  @Override
  public void merge(Sketch other) {
    SketchMap<?> source = beforeMerge(other, SketchMap.class);
    sketches.merge(source.sketches, hasher, this::beforeUpdate);
  }

  /** {@inheritDoc} The count is of keys. The error and health are the worst of any sketch. */
  @Override
  public Statistics statistics() {
    WorstOfSketches worst = new WorstOfSketches();
    sketches.table.forEach(record -> worst.add(sketches.at(record).statistics()));
    return worst.statistics(sketches.table.fill());
  }

  /**
   * {@inheritDoc} In a large map it asks a sample of the sketches; {@link #statistics} asks all.
   */
  @Override
  public Health health() {
    WorstOfSketches worst = new WorstOfSketches();
    sketches.table.forSample(HEALTH_SAMPLE, record -> worst.add(sketches.at(record).health()));
    return worst.health();
  }

  @Override
  protected long lengthOfCopy() {
    return sketches.table.length();
  }

  @Override
  protected void copyBodyTo(Memory target) {
    sketches.copyTo(target);
  }

  @Override
  protected void verifyBody() {
    sketches.verify();
  }

  private @Nullable T lookUp(long key, boolean create) {
    Entry<T> known = byLong.get(key);
    return known != null ? known.handle() : lookUpInTable(key, create);
  }

  private @Nullable T lookUpInTable(long key, boolean create) {
    try (KeyView view = hasher.view(key)) {
      return remember(byLong, key, null, recordOf(view, create));
    }
  }

  private @Nullable T lookUp(CharSequence key, boolean create) {
    if (key instanceof String text) {
      Entry<T> known = byString.get(text.hashCode());
      if (known == null) {
        return lookUpInTable(text, create);
      }
      // Of strings with one hash code only the first is kept here, so crafted ones form no chain.
      if (text.equals(known.key())) {
        return known.handle();
      }
    }
    return lookUp(hasher.view(key), create);
  }

  private @Nullable T lookUpInTable(String key, boolean create) {
    try (KeyView view = hasher.view(key)) {
      return remember(byString, key.hashCode(), key, recordOf(view, create));
    }
  }

  /** An array can be hashed and compared where it is, which spares a known key the copy. */
  private @Nullable T lookUp(byte[] key, int offset, int length, boolean create) {
    Entry<T> known = byHash.get(hasher.hash(key, offset, length, BufferAccess.INSTANCE));
    return known != null && isOf(known, key, offset, length)
        ? known.handle()
        : lookUp(hasher.view(key, offset, length, BufferAccess.INSTANCE), create);
  }

  private @Nullable T lookUp(KeyView key, boolean create) {
    try (key) {
      Entry<T> known = byHash.get(key.hash());
      if (known != null && isOf(known, key.array(), 0, key.length())) {
        return known.handle();
      }
      long record = recordOf(key, create);
      return record == Chains.NONE
          ? null
          : remember(byHash, key.hash(), sketches.table.keyOf(record), record);
    }
  }

  private static boolean isOf(Entry<?> entry, byte[] key, int offset, int length) {
    return entry.key() instanceof byte[] own
        && Arrays.equals(own, 0, own.length, key, offset, offset + length);
  }

  private long recordOf(KeyView key, boolean create) {
    return create ? sketches.findOrAdd(key) : sketches.table.find(key);
  }

  private @Nullable T remember(HandleCache<T> cache, long tag, @Nullable Object key, long record) {
    if (record == Chains.NONE) {
      return null;
    }
    T handle = sketches.at(record);
    cache.offer(new Entry<>(tag, key, handle));
    return handle;
  }
}
