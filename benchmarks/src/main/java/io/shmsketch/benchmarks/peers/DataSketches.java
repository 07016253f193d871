package io.shmsketch.benchmarks.peers;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.LongConsumer;

/**
 * The sketches of Apache DataSketches 9. That library needs Java 25, and this module is compiled
 * for Java 17, so it is reached by reflection. Timed calls go through constant method handles,
 * which the compiler inlines like direct calls.
 */
public final class DataSketches {
  private static final String ROOT = "org.apache.datasketches.";
  private static final String BLOOM = "filters.bloomfilter.BloomFilter";
  private static final String COUNT_MIN = "count.CountMinSketch";
  private static final String HLL = "hll.HllSketch";
  private static final String FREQUENT = "frequencies.FrequentLongsSketch";

  private static final class Calls {
    static final MethodHandle BLOOM_ADD = find(BLOOM, "update", void.class, long.class);
    static final MethodHandle BLOOM_QUERY = find(BLOOM, "query", boolean.class, long.class);
    static final MethodHandle COUNT_ADD =
        find(COUNT_MIN, "update", void.class, long.class, long.class);
    static final MethodHandle COUNT_QUERY = find(COUNT_MIN, "getEstimate", long.class, long.class);
    static final MethodHandle HLL_ADD = find(HLL, "update", void.class, long.class);
    static final MethodHandle FREQUENT_ADD = find(FREQUENT, "update", void.class, long.class);
  }

  private DataSketches() {}

  public static boolean isAvailable() {
    return Runtime.version().feature() >= 25;
  }

  /** Returns a filter off the heap. */
  public static AnyFilter bloom(long capacity, double fpp) throws ReflectiveOperationException {
    Class<?> builder = Class.forName(ROOT + BLOOM + "Builder");
    Class<?> arena = Class.forName("java.lang.foreign.Arena");
    long bytes = (long) (-capacity * Math.log(fpp) / Math.pow(Math.log(2), 2) / Byte.SIZE) + 1024;
    Object segment =
        arena
            .getMethod("allocate", long.class, long.class)
            .invoke(arena.getMethod("ofAuto").invoke(null), bytes, 64);
    Object filter =
        builder
            .getMethod(
                "initializeByAccuracy",
                long.class,
                double.class,
                long.class,
                Class.forName("java.lang.foreign.MemorySegment"))
            .invoke(null, capacity, fpp, 1, segment);
    return new AnyFilter(
        key -> add(Calls.BLOOM_ADD, filter, key),
        key -> {
          try {
            return (boolean) Calls.BLOOM_QUERY.invokeExact(filter, key);
          } catch (Throwable e) {
            throw new IllegalStateException(e);
          }
        },
        (Long) filter.getClass().getMethod("getCapacity").invoke(filter));
  }

  public static Counter countMin(int width, int depth) throws ReflectiveOperationException {
    var constructor =
        Class.forName(ROOT + COUNT_MIN).getDeclaredConstructor(byte.class, int.class, long.class);
    constructor.setAccessible(true);
    Object sketch = constructor.newInstance((byte) depth, width, 1);
    return new Counter(
        key -> {
          try {
            Calls.COUNT_ADD.invokeExact(sketch, key, 1L);
          } catch (Throwable e) {
            throw new IllegalStateException(e);
          }
        },
        key -> {
          try {
            return (long) Calls.COUNT_QUERY.invokeExact(sketch, key);
          } catch (Throwable e) {
            throw new IllegalStateException(e);
          }
        });
  }

  public static LongConsumer hll8(int precision) throws ReflectiveOperationException {
    Class<?> type = Class.forName(ROOT + "hll.TgtHllType");
    Object sketch =
        Class.forName(ROOT + HLL)
            .getConstructor(int.class, type)
            .newInstance(precision, type.getField("HLL_8").get(null));
    return key -> add(Calls.HLL_ADD, sketch, key);
  }

  public static LongConsumer frequentItems(int mapSize) throws ReflectiveOperationException {
    Object sketch = Class.forName(ROOT + FREQUENT).getConstructor(int.class).newInstance(mapSize);
    return key -> add(Calls.FREQUENT_ADD, sketch, key);
  }

  private static void add(MethodHandle constant, Object sketch, long key) {
    try {
      constant.invokeExact(sketch, key);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private static MethodHandle find(
      String type, String name, Class<?> result, Class<?>... parameters) {
    try {
      MethodHandle handle =
          MethodHandles.publicLookup()
              .findVirtual(
                  Class.forName(ROOT + type), name, MethodType.methodType(result, parameters));
      return handle.asType(handle.type().changeParameterType(0, Object.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(type + "." + name, e);
    }
  }
}
