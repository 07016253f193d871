package io.shmsketch.keyed;

import io.shmsketch.Health;
import io.shmsketch.Key;
import io.shmsketch.KeyAccess;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.Statistics;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.exact.StoredKey;
import io.shmsketch.handle.AbstractSketch;
import io.shmsketch.internal.format.Growth;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.legacy.OldMap;
import io.shmsketch.internal.table.Table;
import io.shmsketch.internal.table.TableShape;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Nest;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.window.SharedClock;
import java.io.IOException;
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
 * that race to create a key get the same sketch. A map of windows forgets a key once all of its
 * updates have expired, and gives its space to another.
 *
 * <p>An <em>inner</em> sketch is an ordinary one, which can be exported or merged, and its handle
 * may be kept. It lives as long as the map: it throws {@link SketchRetiredException} on updates
 * once the map is replaced or deleted, and closes when the map does. Its own {@code close} does
 * nothing, and its {@code flush} and {@code preTouch} act on the whole map.
 *
 * <p>A kept handle on a window stands for its key: it reads as empty while the key is absent, and
 * an update creates the key again. Any other kept handle throws {@link SketchRetiredException} once
 * its key is removed.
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
  private static final int HEALTH_SAMPLE = 256;
  private static final double FILL_TO_WARN = 0.95;

  private final Attachment attachment;
  private final SketchMapLayout<T> layout;

  // One of these has the keys. The second is for a file of release 2, which is only read.
  private final @Nullable Residents<T> residents;
  private final @Nullable OldMap<T> old;

  // A key that has been seen finds its handle on the heap alone. A long and a String have caches of
  // their own, which spare them encoding and hashing; every other form goes by the key's hash.
  private final HandleCache<T> byLong = new HandleCache<>(false);
  private final HandleCache<T> byString = new HandleCache<>(true);
  private final HandleCache<T> byHash = new HandleCache<>(true);

  SketchMap(Attachment attachment, SketchMapLayout<T> layout) {
    super(attachment);
    this.attachment = attachment;
    this.layout = layout;
    if (layout.isOld()) {
      Nest<T> nest = new Nest<>(this, layout.inner(), null);
      this.old = new OldMap<>(memory, layout.oldShape(), layout.inner(), hasher, nest);
      this.residents = null;
      return;
    }
    // The map's time is set by its windows, so its table reads no clock.
    Table table =
        new Table(
            new Table.Place(memory, memory, body),
            layout.shape(),
            layout.effectiveSizeLimit(),
            hasher,
            true,
            SharedClock.NONE);
    this.old = null;
    this.residents =
        new Residents<>(
            table,
            new Regions(table, memory, body, layout),
            new Nest<>(this, layout.inner(), table.time),
            layout,
            hasher,
            this::beforeUpdate,
            attachment.clock());
  }

  private SketchMap(SketchMap<T> map, EpochClock clock) {
    super(map.attachment);
    this.attachment = map.attachment;
    this.layout = map.layout;
    this.residents = map.residents == null ? null : map.residents.withClock(clock);
    this.old = map.old == null ? null : map.old.withNest(map.old.nest().withClock(clock));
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
    return spec(inner, capacity, TableShape.DEFAULT_MAX_KEY_BYTES);
  }

  /** As {@link #spec(SketchSpec, long)}, for keys of up to {@code maxKeyBytes}, at most 16,384. */
  public static <T extends Sketch> SketchSpec<SketchMap<T>> spec(
      SketchSpec<T> inner, long capacity, int maxKeyBytes) {
    return Spec.withRandomSeed(
        new SketchMapLayout<>((Spec<T>) inner, capacity, maxKeyBytes, 0, false));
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
    return layout.isOld() ? ((SketchMapLayout<T>) layout.upgraded()).inner() : layout.inner();
  }

  /**
   * Returns a view whose inner sketches read {@code clock}, as their own {@code withClock} says, if
   * they have any use for one. Closing either map closes both.
   */
  @Override
  public SketchMap<T> withClock(EpochClock clock) {
    return new SketchMap<>(this, Objects.requireNonNull(clock, "clock"));
  }

  /**
   * Returns a key's sketch, and first adds an empty one if the key is new. This counts as an update
   * even if the key is there, so a read-only handle calls {@link #get(long)} instead. It does not
   * keep a window's key from being forgotten: only an update of the window does.
   *
   * @throws SketchFullException if the key is new, and the map is full and cannot grow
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

  /** As {@link #getOrCreate(long)}, for a reusable key. */
  public T getOrCreate(Key key) {
    beforeUpdate();
    return Objects.requireNonNull(lookUp(hasher.view(key), true));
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

  /** As {@link #get(long)}, for a reusable key. */
  public @Nullable T get(Key key) {
    memory.requireOpen();
    return lookUp(hasher.view(key), false);
  }

  /**
   * Removes a key and its sketch, and returns whether it was there. Its space serves another key
   * once its window has passed or, if it has none, after ten minutes.
   */
  public boolean remove(long key) {
    return removeKey(hasher.view(key));
  }

  /** As {@link #remove(long)}, for text. */
  public boolean remove(CharSequence key) {
    return removeKey(hasher.view(key));
  }

  /** As {@link #remove(long)}, for an array. */
  public boolean remove(byte[] key) {
    return removeKey(hasher.view(key));
  }

  /** As {@link #remove(long)}, for a reusable key. */
  public boolean remove(Key key) {
    return removeKey(hasher.view(key));
  }

  /** Returns the number of keys. Reads the whole table, but no sketch. */
  public long size() {
    long[] size = {0};
    if (residents != null) {
      residents.forEach(residents.now(), Long.MAX_VALUE, (key, region, lease) -> size[0]++);
    } else {
      visit(Long.MAX_VALUE, (key, sketch) -> size[0]++);
    }
    return size[0];
  }

  /**
   * Visits each key that is there throughout the call once, with its sketch. The oldest come first,
   * until keys reuse the space of others. The map keeps none of these handles, but a caller may.
   */
  public void forEach(BiConsumer<? super StoredKey, ? super T> action) {
    visit(Long.MAX_VALUE, (key, sketch) -> action.accept(StoredKey.of(key), sketch));
  }

  /**
   * Grows now if that would soon be needed. A map does so by itself, so this only suits a program
   * that wants to choose the moment. Returns false if the map cannot grow.
   */
  public boolean prepareGrowth() throws IOException {
    memory.requireOpen();
    return !readOnly && residents().regions.prepare() && residents().table.room.prepare();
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
    MapCopies.merge(action -> source.visit(Long.MAX_VALUE, action::accept), residents(), hasher);
  }

  /** {@inheritDoc} The count is of keys. The error and health are the worst of any sketch. */
  @Override
  public Statistics statistics() {
    WorstOfSketches worst = new WorstOfSketches(healthOfSpace());
    visit(Long.MAX_VALUE, (key, sketch) -> worst.add(sketch.statistics()));
    return worst.statistics(residents == null ? 1 : residents.fill());
  }

  /**
   * {@inheritDoc} In a large map it asks a sample of the sketches; {@link #statistics} asks all.
   */
  @Override
  public Health health() {
    WorstOfSketches worst = new WorstOfSketches(healthOfSpace());
    visit(HEALTH_SAMPLE, (key, sketch) -> worst.add(sketch.health()));
    return worst.health();
  }

  private Health healthOfSpace() {
    if (residents == null) {
      return Health.OK;
    }
    return !residents.regions.canGrow() && residents.fill() > FILL_TO_WARN
        ? new Health(Health.Status.WARNING, residents.table.room.whyFull())
        : residents.table.health();
  }

  @Override
  protected long lengthOfCopy() {
    return Growth.length(memory);
  }

  @Override
  protected boolean isCopiedByEntries() {
    return true;
  }

  @Override
  @SuppressWarnings("unchecked") // a copy has this map's spec
  protected void copyEntriesTo(Sketch target) {
    Residents<T> copy = ((SketchMap<T>) target).residents();
    if (old == null) {
      MapCopies.copy(residents(), copy, hasher);
    } else {
      MapCopies.migrate(old, copy, hasher, layout.lifeMillis() != 0);
    }
  }

  @Override
  protected void settle() {
    if (residents != null) {
      residents.table.room.grower.settle();
    }
  }

  @Override
  protected void verifyBody() {
    if (old == null) {
      residents().verify();
    } else {
      old.forEach((key, sketch) -> old.nest().verify(sketch));
    }
  }

  private Residents<T> residents() {
    return Objects.requireNonNull(residents, "a map of release 2 is only read");
  }

  private void visit(long sample, BiConsumer<byte[], T> action) {
    if (old == null) {
      residents().forEachSketch(sample, action);
    } else {
      old.forEach(action);
    }
  }

  private boolean removeKey(KeyView key) {
    try (key) {
      beforeUpdate();
      return residents().remove(key);
    }
  }

  private @Nullable T lookUp(long key, boolean create) {
    HandleCache.Table<T> cached = byLong.table();
    T known = sketchIfPresent(cached, cached.find(key), create);
    return known != null ? known : lookUpUnknown(key, create);
  }

  private @Nullable T lookUpUnknown(long key, boolean create) {
    try (KeyView view = hasher.view(key)) {
      return lookUpInTable(view, create, byLong, key, null);
    }
  }

  private @Nullable T lookUp(CharSequence key, boolean create) {
    if (key instanceof String text) {
      HandleCache.Table<T> cached = byString.table();
      int entry = cached.find(text.hashCode());
      boolean isOwn = text.equals(cached.key(entry));
      T known = isOwn ? sketchIfPresent(cached, entry, create) : null;
      if (known != null) {
        return known;
      }
      // Of strings with one hash code only one is kept here, so crafted ones form no chain.
      if (isOwn || cached.lease(entry) == 0) {
        try (KeyView view = hasher.view(text)) {
          return lookUpInTable(view, create, byString, text.hashCode(), text);
        }
      }
    }
    return lookUp(hasher.view(key), create);
  }

  /** An array can be hashed and compared where it is, which spares a known key the copy. */
  private @Nullable T lookUp(byte[] key, int offset, int length, boolean create) {
    long hash = hasher.hash(key, offset, length, BufferAccess.INSTANCE);
    T known = knownByHash(hash, key, offset, length, create);
    return known != null
        ? known
        : lookUp(hasher.view(key, offset, length, BufferAccess.INSTANCE), create);
  }

  private @Nullable T lookUp(KeyView key, boolean create) {
    try (key) {
      T known = knownByHash(key.hash(), key.array(), 0, key.length(), create);
      return known != null ? known : lookUpInTable(key, create, byHash, key.hash(), null);
    }
  }

  private @Nullable T knownByHash(long hash, byte[] key, int offset, int length, boolean create) {
    HandleCache.Table<T> cached = byHash.table();
    int entry = cached.find(hash);
    return cached.key(entry) instanceof byte[] own
            && Arrays.equals(own, 0, own.length, key, offset, offset + length)
        ? sketchIfPresent(cached, entry, create)
        : null;
  }

  private @Nullable T sketchIfPresent(HandleCache.Table<T> cached, int entry, boolean forUpdate) {
    long lease = cached.lease(entry);
    return lease != 0 && residents().lasts(lease, forUpdate) ? cached.sketch(entry) : null;
  }

  /** Makes a handle, and keeps it in a cache under a tag, with the key if that is a string. */
  private @Nullable T lookUpInTable(
      KeyView key, boolean create, HandleCache<T> cache, long tag, @Nullable String text) {
    if (old != null && !create) {
      return old.get(ByteBuffer.wrap(key.array(), 0, key.length()));
    }
    Resident<T> found = create ? residents().findOrAdd(key) : residents().find(key);
    if (found == null) {
      return null;
    }
    cache.offer(tag, cache.equals(byHash) ? Arrays.copyOf(key.array(), key.length()) : text, found);
    return found.sketch;
  }
}
