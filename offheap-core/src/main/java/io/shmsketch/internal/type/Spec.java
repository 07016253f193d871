package io.shmsketch.internal.type;

import io.shmsketch.KeyType;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.format.Seal;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.window.SharedClock;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.agrona.concurrent.AtomicBuffer;
import org.agrona.concurrent.EpochClock;
import org.agrona.concurrent.SystemEpochClock;

/**
 * The one implementation of {@link SketchSpec}: a layout, and how keys reach it.
 *
 * @param drawsSeed whether each sketch that is created gets a random seed, and any seed opens
 * @param flags see {@link HeaderBytes#FLAGS_OFFSET}
 */
public record Spec<T extends Sketch>(
    Layout<T> layout, long seed, KeyType keyType, boolean drawsSeed, int flags)
    implements SketchSpec<T> {

  public Spec {
    long body = layout.bodyBytes();
    if (body < 0 || body > MAX_SIZE_IN_BYTES - Header.BYTES) {
      throw Checks.tooLarge();
    }
    layout.hashFunction().checkSeed(seed);
    if (layout instanceof NestingLayout<T> nesting && nesting.inner().isSingleWriter()) {
      throw new IllegalArgumentException(
          "call singleWriter() on the spec of the map, not on that of its sketches");
    }
    if (layout instanceof NestingLayout<T> nesting
        && (nesting.inner().isOnEventTime() || (flags & HeaderBytes.EVENT_TIME_FLAG) != 0)) {
      // Either spec may ask for event time. Both then have it, and the header keeps one flag.
      flags |= HeaderBytes.EVENT_TIME_FLAG;
      layout = nesting.withInner(nesting.inner().onEventTime());
    }
    if ((flags & HeaderBytes.EVENT_TIME_FLAG) != 0 && !layout.hasTime()) {
      throw new IllegalArgumentException(
          "nothing in this " + layout.type().name() + " expires, so it cannot be on event time");
    }
    if (layout.keyType() != KeyType.UNDECLARED && layout.keyType() != keyType) {
      throw new IllegalArgumentException(
          "the keys of a " + layout.type().name() + " are always longs");
    }
  }

  public Spec(Layout<T> layout, long seed, KeyType keyType) {
    this(layout, seed, keyType, false, 0);
  }

  /** Returns the spec of a layout whose keys may come from adversaries. */
  public static <T extends Sketch> Spec<T> withRandomSeed(Layout<T> layout) {
    return new Spec<>(layout, 0, layout.keyType(), true, 0);
  }

  /** Returns the spec of a layout with the default seed. */
  public static <T extends Sketch> Spec<T> of(Layout<T> layout) {
    return new Spec<>(layout, layout.hashFunction().defaultSeed(), layout.keyType());
  }

  /** Returns this spec with another layout of its type. */
  public Spec<T> withLayout(Layout<T> other) {
    return new Spec<>(other, seed, keyType, drawsSeed, flags);
  }

  private Spec<T> withSeedDrawn() {
    Spec<T> own = drawsSeed ? withSeed(new SecureRandom().nextLong()) : this;
    return layout instanceof NestingLayout<T> nesting
        ? own.withLayout(nesting.withInner(nesting.inner().withSeedDrawn()))
        : own;
  }

  KeyHasher newHasher() {
    return layout.hashFunction().hasher(seed, keyType, maxKeyBytes());
  }

  @Override
  public TypeDescriptor<T> type() {
    return layout.type();
  }

  @Override
  public String typeName() {
    return layout.type().name();
  }

  /**
   * Returns whether this spec, or that of the sketches it holds, has a layout that is only read.
   */
  public boolean isOutdated() {
    return layout.upgraded().version() != layout.version()
        || (layout instanceof NestingLayout<T> nesting && nesting.inner().isOutdated());
  }

  /** Returns this spec with the newest layout of its type, and of the sketches that it holds. */
  public Spec<T> upgraded() {
    if (!isOutdated()) {
      return this;
    }
    Layout<T> newest = layout.upgraded();
    return withLayout(
        newest instanceof NestingLayout<T> nesting
            ? nesting.withInner(nesting.inner().upgraded())
            : newest);
  }

  @Override
  public Map<String, Number> parameters() {
    return byName(false);
  }

  @Override
  public Map<String, Number> askedParameters() {
    return byName(true);
  }

  private Map<String, Number> byName(boolean onlyAsked) {
    Map<String, Number> values = new LinkedHashMap<>();
    for (Parameter parameter : layout.parameters()) {
      if (parameter.asked() || !onlyAsked) {
        values.put(parameter.name(), parameter.value());
      }
    }
    return Collections.unmodifiableMap(values);
  }

  @Override
  public int maxKeyBytes() {
    return layout.maxKeyBytes();
  }

  @Override
  public byte[] toByteArray() {
    return new Header(withSeedDrawn(), FileIdentity.NONE).toBytes();
  }

  @Override
  public String accuracy() {
    return layout.accuracy();
  }

  @Override
  public long sizeInBytes() {
    return Header.BYTES + layout.bodyBytes();
  }

  @Override
  public Spec<T> withSeed(long seed) {
    return new Spec<>(layout, seed, keyType, false, flags);
  }

  @Override
  public Spec<T> singleWriter() {
    return withFlags(flags | HeaderBytes.SINGLE_WRITER_FLAG);
  }

  @Override
  public boolean isSingleWriter() {
    return (flags & HeaderBytes.SINGLE_WRITER_FLAG) != 0;
  }

  @Override
  public Spec<T> withSizeLimit(long bytes) {
    return withLayout(
        layout
            .withSizeLimit(bytes)
            .orElseThrow(
                () -> new IllegalArgumentException("type " + typeName() + " takes no size limit")));
  }

  @Override
  public Spec<T> onEventTime() {
    return withFlags(flags | HeaderBytes.EVENT_TIME_FLAG);
  }

  @Override
  public boolean isOnEventTime() {
    return (flags & HeaderBytes.EVENT_TIME_FLAG) != 0;
  }

  @Override
  public boolean hasTime() {
    return layout.hasTime();
  }

  /** Returns the clock of a handle that has been given none. */
  EpochClock defaultClock() {
    return isOnEventTime() ? SharedClock.NONE : SystemEpochClock.INSTANCE;
  }

  /**
   * Returns the spec that a resize gives a sketch. It is marked, so that programs can go on opening
   * the sketch with the capacity that they were written with.
   */
  public Spec<T> resizedTo(long capacity) {
    return withLayout(layout.withCapacity(capacity).orElseThrow())
        .withFlags(flags | HeaderBytes.RESIZED_FLAG);
  }

  Spec<T> withFlags(int all) {
    return new Spec<>(layout, seed, keyType, drawsSeed, all);
  }

  @Override
  public Spec<T> textKeys() {
    return new Spec<>(layout, seed, KeyType.TEXT, drawsSeed, flags);
  }

  @Override
  public Spec<T> longKeys() {
    return new Spec<>(layout, seed, KeyType.LONG, drawsSeed, flags);
  }

  @Override
  public T allocateDirect() {
    return create(Memory.allocate(sizeInBytes()), FileIdentity.NONE);
  }

  @Override
  public T format(ByteBuffer buffer) {
    if (buffer.remaining() < sizeInBytes()) {
      throw new IllegalArgumentException(
          "the sketch needs " + sizeInBytes() + " bytes, but the buffer has " + buffer.remaining());
    }
    return format(Memory.over(buffer, sizeInBytes()));
  }

  @Override
  public T format(AtomicBuffer buffer) {
    return format(unwrap(buffer));
  }

  /** Erases memory of {@link #sizeInBytes} and creates an empty sketch in it. */
  public T format(Memory memory) {
    if (memory.isReadOnly()) {
      throw new IllegalArgumentException("a read-only buffer cannot be formatted");
    }
    requireFixedSize();
    memory.clear();
    return create(memory, FileIdentity.NONE);
  }

  /** Creates an empty sketch in zeroed memory of {@link #sizeInBytes}. */
  public T create(Memory memory, FileIdentity identity) {
    layout.initialize(memory);
    Header header = new Header(withSeedDrawn(), identity);
    header.writeTo(memory);
    Seal.beginWriting(memory, layout.crashEffect());
    return type().handleClass().cast(header.attach(memory, false));
  }

  @Override
  public T attach(ByteBuffer buffer) throws SketchFormatException {
    Header header = Header.parse(buffer);
    header.requireAtLeast(buffer.remaining());
    requireOpens(header.spec());
    requireFixedSize();
    return header.open(Memory.over(buffer, header.length()), layout.type().handleClass());
  }

  @Override
  public T attach(AtomicBuffer buffer) throws SketchFormatException {
    return attach(unwrap(buffer));
  }

  /** Checks that an existing sketch was asked for with the same values as this spec. */
  public void requireOpens(Spec<?> existing) {
    compare(existing.upgraded(), false, "the existing sketch has %s %s, but %s was asked for");
  }

  @Override
  public void requireMerges(SketchSpec<?> source) {
    compare((Spec<?>) source, true, "cannot merge a sketch with %s %s into one with %s");
  }

  /** Checks that handles of this spec are a {@code type}. */
  public void requireHandle(Class<?> type) {
    Class<T> actual = layout.type().handleClass();
    if (!type.isAssignableFrom(actual)) {
      throw new SpecMismatchException(
          "the sketch has type %s (%s), which is not a %s"
              .formatted(typeName(), actual.getSimpleName(), type.getSimpleName()));
    }
  }

  /** Checks that the sketch can live in a region that its caller provides. */
  public void requireFixedSize() {
    if (layout.fixed().isEmpty()) {
      throw new IllegalArgumentException(
          "a growing sketch cannot live in a fixed buffer; use a store or allocateDirect");
    }
  }

  private void compare(Spec<?> other, boolean merging, String message) {
    boolean absorbed = merging && layout.absorbs(other.layout);
    if (!absorbed) {
      requireSame(message, "type", other.typeName(), typeName());
      requireSame(
          message, "parameters", other.askedParameters().keySet(), askedParameters().keySet());
    }
    requireSame(message, "hash", other.layout.hashFunction(), layout.hashFunction());
    List<Parameter> mine = layout.parameters();
    List<Parameter> theirs = other.layout.parameters();
    for (int i = 0; i < mine.size() && !absorbed; i++) {
      String name = mine.get(i).name();
      Number existing = theirs.get(i).value();
      boolean overruled =
          other.wasResizedPast(mine.get(i), existing) || layout.tolerates(name, existing);
      if (merging || (mine.get(i).asked() && !overruled)) {
        requireSame(message, name, existing, mine.get(i).value());
      }
    }

    if (!drawsSeed && !(merging && layout.mergesByKey())) {
      requireSame(message, "seed", other.seed, seed);
    }
    if (!merging) {
      requireSame(message, "single-writer", other.isSingleWriter(), isSingleWriter());
      requireSame(message, "event-time", other.isOnEventTime(), isOnEventTime());
    }
    if (keyType != KeyType.UNDECLARED && other.keyType != KeyType.UNDECLARED) {
      requireSame(message, "keys", other.keyTypeName(), keyTypeName());
    }
    if (layout instanceof NestingLayout<?> own && other.layout instanceof NestingLayout<?> others) {
      own.inner().compareAsInner(others.inner(), merging, message);
    }
  }

  /** A resize sets the capacity, and may allow longer keys, whatever its programs ask for. */
  private boolean wasResizedPast(Parameter asked, Number existing) {
    return (flags & HeaderBytes.RESIZED_FLAG) != 0
        && (asked.name().equals("capacity")
            || (asked.name().equals("max-key-bytes")
                && existing.longValue() >= asked.value().longValue()));
  }

  private void compareAsInner(Spec<?> other, boolean merging, String message) {
    compare(other, merging, message.replace("%s %s", "inner %s %s"));
    if (merging && !Mergeable.class.isAssignableFrom(type().handleClass())) {
      throw new SpecMismatchException(
          "cannot merge these maps, because sketches of type " + typeName() + " do not merge");
    }
  }

  private String keyTypeName() {
    return keyType.name().toLowerCase(Locale.ROOT);
  }

  private static void requireSame(String message, String field, Object theirs, Object mine) {
    if (!theirs.equals(mine)) {
      throw new SpecMismatchException(message.formatted(field, theirs, mine));
    }
  }

  private static ByteBuffer unwrap(AtomicBuffer buffer) {
    ByteBuffer wrapped = buffer.byteBuffer();
    if (wrapped == null || !wrapped.isDirect()) {
      throw new IllegalArgumentException("the AtomicBuffer must wrap a direct ByteBuffer");
    }
    return wrapped.duplicate().clear().slice(buffer.wrapAdjustment(), buffer.capacity());
  }

  @Override
  public String toString() {
    String held = layout instanceof NestingLayout<?> nesting ? " of " + nesting.inner() : "";
    return typeName() + parameters() + held;
  }
}
