package io.shmsketch.keyed;

import io.shmsketch.Sketch;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.internal.chain.GrowingShape;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.NestingLayout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;
import org.agrona.BitUtil;

/**
 * The size of a sketch map, whose body is a growing hash table. The value of a key's record is the
 * body of its sketch, after any padding.
 */
record SketchMapLayout<T extends Sketch>(Spec<T> inner, long capacity, int maxKeyBytes)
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
      return new SketchMapLayout<>(erased(nested), words[0], Math.toIntExact(words[1]));
    }
  }

  SketchMapLayout {
    if (inner.layout().grows()) {
      throw new IllegalArgumentException(
          "a map holds sketches of a fixed size, and this one grows: " + inner);
    }
    var unused = new GrowingShape(capacity, maxKeyBytes, valueBytes(inner));
  }

  GrowingShape shape() {
    return new GrowingShape(capacity, maxKeyBytes, valueBytes(inner));
  }

  /** Returns the multiple of which the offset of each sketch's body is. */
  int alignment() {
    return alignment(inner);
  }

  /** Filters and windows are faster from the start of a cache line, but the padding takes space. */
  private static int alignment(Spec<?> inner) {
    return inner.layout().bodyBytes() >= MIN_ALIGNED_BYTES ? BitUtil.CACHE_LINE_LENGTH : Long.BYTES;
  }

  private static long valueBytes(Spec<?> inner) {
    return inner.layout().bodyBytes() + alignment(inner) - Long.BYTES;
  }

  @Override
  @SuppressWarnings("unchecked") // one descriptor serves maps of every type
  public TypeDescriptor<SketchMap<T>> type() {
    return (TypeDescriptor<SketchMap<T>>) (TypeDescriptor<?>) TYPE;
  }

  @Override
  public NestingLayout<SketchMap<T>> withInner(Spec<?> other) {
    return new SketchMapLayout<T>(erased(other), capacity, maxKeyBytes);
  }

  @Override
  public boolean absorbs(Layout<?> source) {
    return source instanceof SketchMapLayout;
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.asked("capacity", capacity), Parameter.asked("max-key-bytes", maxKeyBytes));
  }

  @Override
  public long bodyBytes() {
    return shape().bodyBytes();
  }

  @Override
  public String accuracy() {
    return "for each key, " + inner.accuracy();
  }

  /**
   * A crash can keep a head and lose the record that it leads to, so the table itself can tear. No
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
