package io.shmsketch.keyed;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.legacy.OldChains;
import io.shmsketch.internal.legacy.OldMap;
import io.shmsketch.internal.table.TableShape;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.NestingLayout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.SizeLimit;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import io.shmsketch.internal.type.Windows;
import java.util.List;
import java.util.Optional;
import org.agrona.BitUtil;

/**
 * The size of a sketch map, whose body is a table of keys and the first of its {@link Regions}.
 *
 * @param sizeLimit the limit that was asked for, or 0; see {@link SizeLimit}
 * @param isOld whether it is the layout of release 2, which is only read
 */
record SketchMapLayout<T extends Sketch>(
    Spec<T> inner, long capacity, int maxKeyBytes, long sizeLimit, boolean isOld)
    implements NestingLayout<SketchMap<T>> {
  private static final int MIN_ALIGNED_BYTES = 2048;
  private static final int EXAMPLE_PRECISION = 4;

  static final TypeDescriptor<SketchMap<Sketch>> TYPE =
      new TypeDescriptor<>(
          "sketch-map",
          anyMapClass(),
          new Decoder(),
          List.of(),
          options -> {
            throw new IllegalArgumentException(
                "a sketch-map has no options: it is made from the spec of the sketches it holds");
          },
          keys -> SketchMap.spec(erased((Spec<?>) HyperLogLog.spec(EXAMPLE_PRECISION)), keys));

  private static final class Decoder implements TypeDescriptor.Decoder<SketchMap<Sketch>> {
    @Override
    public Layout<SketchMap<Sketch>> decode(long[] words) {
      throw new IllegalArgumentException("a sketch-map needs a nested spec");
    }

    @Override
    public Layout<SketchMap<Sketch>> decode(long[] words, Spec<?> nested) {
      // Release 2 did not store the size of a region.
      return new SketchMapLayout<>(
          erased(nested), words[0], Math.toIntExact(words[1]), words[2], words[3] == 0);
    }
  }

  SketchMapLayout {
    Checks.inRange("max-key-bytes", maxKeyBytes, 1, TableShape.MAX_KEY_BYTES);
    Checks.inRange("capacity", capacity, 1, Long.MAX_VALUE);
    if (!isOld || inner.layout().grows()) {
      inner = inner.withLayout(fixed(inner));
    }
    if (capacity
        > SketchSpec.MAX_SIZE_IN_BYTES / (Region.HEADER_BYTES + inner.layout().bodyBytes())) {
      throw Checks.tooLarge();
    }
  }

  private static <T extends Sketch> Layout<T> fixed(Spec<T> inner) {
    return inner
        .layout()
        .fixed()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "a map holds sketches of a fixed size, and this one grows: " + inner));
  }

  TableShape shape() {
    int entryBytes =
        TableShape.entryBytes(Math.min(maxKeyBytes, TableShape.TYPICAL_KEY_BYTES), Long.BYTES);
    return new TableShape(
        capacity, entryBytes, 0, Regions.CONTROL_BYTES + firstRegions() * regionBytes(), true);
  }

  OldChains.Shape oldShape() {
    return OldMap.shape(inner, capacity, maxKeyBytes);
  }

  /**
   * A map starts to grow when an eighth of its regions are left, which must be past its capacity.
   */
  long firstRegions() {
    return capacity + capacity / 7;
  }

  /** Filters and windows are faster from the start of a cache line, but the padding takes space. */
  int bodyOffset() {
    return inner.layout().bodyBytes() >= MIN_ALIGNED_BYTES
        ? BitUtil.CACHE_LINE_LENGTH
        : Region.HEADER_BYTES;
  }

  long regionBytes() {
    long bytes = bodyOffset() + inner.layout().bodyBytes();
    return bodyOffset() == Region.HEADER_BYTES
        ? bytes
        : BitUtil.align(bytes, BitUtil.CACHE_LINE_LENGTH);
  }

  /** Returns how long after its last update a key is forgotten, or 0 if it never is. */
  long lifeMillis() {
    return Windows.lifeMillis(inner);
  }

  long effectiveSizeLimit() {
    return SizeLimit.of(sizeLimit, shape(), lifeMillis() != 0);
  }

  @Override
  public int version() {
    return isOld ? 1 : 2;
  }

  @Override
  public Layout<SketchMap<T>> upgraded() {
    return isOld ? new SketchMapLayout<>(inner.upgraded(), capacity, maxKeyBytes, 0, false) : this;
  }

  @Override
  public Optional<Layout<SketchMap<T>>> withSizeLimit(long bytes) {
    return Optional.of(
        new SketchMapLayout<>(inner, capacity, maxKeyBytes, SizeLimit.asked(bytes), false));
  }

  @Override
  @SuppressWarnings("unchecked") // one descriptor serves maps of every type
  public TypeDescriptor<SketchMap<T>> type() {
    return (TypeDescriptor<SketchMap<T>>) (TypeDescriptor<?>) TYPE;
  }

  @Override
  public NestingLayout<SketchMap<T>> withInner(Spec<?> other) {
    return new SketchMapLayout<T>(erased(other), capacity, maxKeyBytes, sizeLimit, isOld);
  }

  @Override
  public boolean absorbs(Layout<?> source) {
    return source instanceof SketchMapLayout;
  }

  @Override
  public List<Parameter> parameters() {
    List<Parameter> all =
        List.of(
            Parameter.asked("capacity", capacity),
            Parameter.asked("max-key-bytes", maxKeyBytes),
            Parameter.asked("size-limit", sizeLimit),
            Parameter.derived("region-bytes", regionBytes()));
    return isOld ? all.subList(0, 2) : all;
  }

  @Override
  public long bodyBytes() {
    if (isOld) {
      return oldShape().bodyBytes();
    }
    var unused = effectiveSizeLimit(); // This checks that the map fits it.
    return shape().bodyBytes();
  }

  @Override
  public String accuracy() {
    return "for each key, " + inner.accuracy();
  }

  /**
   * A crash can keep a head and lose the block that it names, so the table itself can tear. No
   * inner type can suffer worse.
   */
  @Override
  public CrashEffect crashEffect() {
    return CrashEffect.TORN;
  }

  @Override
  public boolean grows() {
    return true;
  }

  @Override
  public SketchMap<T> attach(Attachment attachment) {
    return new SketchMap<>(attachment, this);
  }

  @SuppressWarnings("unchecked") // a class has no type arguments
  private static Class<SketchMap<Sketch>> anyMapClass() {
    return (Class<SketchMap<Sketch>>) (Class<?>) SketchMap.class;
  }

  @SuppressWarnings("unchecked") // each caller names the spec's own type, or a supertype
  private static <U extends Sketch> Spec<U> erased(Spec<?> spec) {
    return (Spec<U>) spec;
  }
}
