package io.shmsketch.benchmarks.survey;

import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;

import io.shmsketch.KeyBatch;
import io.shmsketch.Sketch;
import io.shmsketch.benchmarks.survey.KeyPool.Form;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.RateDecision;
import io.shmsketch.exact.RateLimit;
import io.shmsketch.exact.Value;
import io.shmsketch.ordered.PutRule;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/**
 * One method of a structure that takes a key, ready to be timed on a {@link KeyPool}. The survey
 * finds such methods by reflection, so that none is forgotten, and this class binds the overload
 * that suits the pool's form of key.
 */
final class KeyedCall {
  private static final Set<String> QUERIES =
      Set.of(
          "mightContain",
          "approximateCount",
          "estimate",
          "score",
          "rank",
          "reverseRank",
          "contains",
          "get",
          "available",
          "millisToLive",
          "millisToWait");

  /** These updates are timed on keys that are held. Any other is timed on new keys. */
  private static final Set<String> OF_HELD_KEYS =
      Set.of("remove", "increment", "compareAndSet", "expire", "refund");

  /** What a parameter adds to a label, to tell a method's overloads apart. */
  private static final Map<Class<?>, String> QUALIFIERS =
      Map.of(
          PutRule.class, ", with a rule",
          Duration.class, ", with a TTL",
          RateLimit.class, ", with a limit",
          RateDecision.class, " and a decision",
          Value.class, ", into a Value");

  private static final byte[] VALUE = new byte[32];
  private static final Duration TTL = Duration.ofHours(1);

  /** The labels of the methods that matter most. The first that a structure has is its main one. */
  private static final List<String> MAIN_UPDATES =
      List.of("add", "put", "addAndGet", "tryAcquire", "record", "getOrCreate");

  private static final List<String> MAIN_QUERIES =
      List.of(
          "mightContain",
          "estimate",
          "score",
          "get, into a Value",
          "get",
          "contains",
          "millisToWait");

  private final String name;
  private final KeyPool keys;

  /** Takes the sketch and an index in the pool, and returns a long. */
  private final MethodHandle handle;

  private final SplittableRandom random = new SplittableRandom();

  private KeyedCall(String name, KeyPool keys, MethodHandle handle) {
    this.name = name;
    this.keys = keys;
    this.handle = handle;
  }

  /** Returns a structure's methods that take a key or a value, one overload each, removal last. */
  static List<Method> methodsOf(Class<?> type) {
    return Arrays.stream(type.getMethods())
        .filter(
            method ->
                method.getParameterCount() > 0
                    && method.getParameterTypes()[0]
                        == (method.getName().equals("record") ? long.class : CharSequence.class))
        .sorted(
            Comparator.comparing((Method method) -> method.getName().equals("remove"))
                .thenComparing(KeyedCall::label))
        .toList();
  }

  static Method mainUpdate(Class<?> type) {
    return labelled(type, MAIN_UPDATES).orElseThrow();
  }

  /** Returns a structure's main query, if it has one that takes a key, and then its main update. */
  static List<Method> hotPaths(Class<?> type) {
    return Stream.concat(labelled(type, MAIN_QUERIES).stream(), Stream.of(mainUpdate(type)))
        .toList();
  }

  private static Optional<Method> labelled(Class<?> type, List<String> labels) {
    return methodsOf(type).stream()
        .filter(method -> labels.contains(label(method)))
        .min(Comparator.comparing(method -> labels.indexOf(label(method))));
  }

  static boolean isQuery(Method method) {
    return QUERIES.contains(method.getName());
  }

  static String label(Method method) {
    boolean weighted =
        Set.of("add", "tryAcquire", "millisToWait", "record").contains(method.getName())
            && method.getParameterCount() == 2;
    List<Class<?>> rest = afterKey(method);
    return method.getName()
        + (weighted ? ", weighted" : "")
        + (method.getName().equals("remove") && rest.contains(byte[].class) ? ", if equal" : "")
        + rest.stream().map(type -> QUALIFIERS.getOrDefault(type, "")).collect(joining());
  }

  private static List<Class<?>> afterKey(Method method) {
    return List.of(method.getParameterTypes()).subList(1, method.getParameterCount());
  }

  /** Returns nothing if the method has no such form. */
  static Optional<KeyedCall> of(Class<?> type, Method method, Form form) {
    KeyPool keys = new KeyPool(form, type);
    String name = method.getName();
    int count = method.getParameterCount();
    Stream<Method> overloads =
        form.isBatch()
            ? Stream.of(
                    find(type, name.replace("AndGet", "") + "All", keys, count),
                    find(type, name + "Each", keys, 2).filter(m -> count == 1),
                    find(type, name + "All", keys, 3).filter(m -> count == 1))
                .flatMap(found -> found)
            : find(type, name, keys, count).filter(m -> afterKey(m).equals(afterKey(method)));
    return overloads.findFirst().map(overload -> new KeyedCall(name, keys, bind(overload, keys)));
  }

  /** Returns a method's form for a single long, which every structure has. */
  static KeyedCall ofLong(Class<?> type, Method method) {
    return of(type, method, Form.LONG).orElseThrow();
  }

  private static Stream<Method> find(Class<?> type, String name, KeyPool keys, int parameters) {
    return Arrays.stream(type.getMethods())
        .filter(method -> method.getName().equals(name) && method.getParameterCount() == parameters)
        .filter(method -> method.getParameterTypes()[0] == keys.form.type);
  }

  private static MethodHandle bind(Method method, KeyPool keys) {
    MethodHandle handle;
    try {
      handle = MethodHandles.lookup().unreflect(method);
    } catch (IllegalAccessException e) {
      throw new LinkageError(method.toString(), e);
    }
    Class<?>[] types = method.getParameterTypes();
    int[] sources = new int[types.length + 1];
    for (int i = 0; i < types.length; i++) {
      MethodHandle argument = argument(types[i], i, keys);
      handle =
          MethodHandles.filterArguments(
              handle, i + 1, argument.asType(MethodType.methodType(types[i], int.class)));
      sources[i + 1] = 1;
    }
    if (!method.getReturnType().isPrimitive()) {
      handle = handle.asType(handle.type().changeReturnType(void.class)); // a sketch or a value
    }
    MethodType own =
        MethodType.methodType(handle.type().returnType(), method.getDeclaringClass(), int.class);
    return MethodHandles.explicitCastArguments(
        MethodHandles.permuteArguments(handle, own, sources),
        MethodType.methodType(long.class, Sketch.class, int.class));
  }

  /** Returns a handle from an index in the pool to an argument. Weights are 1. */
  private static MethodHandle argument(Class<?> type, int position, KeyPool keys) {
    boolean isKey = position == 0;
    if (type == double.class || (isKey && !keys.form.isBatch())) {
      Object array =
          type == double.class ? keys.scores : type == long.class ? keys.longs : keys.objects;
      return MethodHandles.arrayElementGetter(array.getClass()).bindTo(array);
    }
    Map<Class<?>, Object> constants =
        Map.ofEntries(
            entry(long.class, 1L),
            entry(
                long[].class,
                isKey ? keys.longs : LongStream.generate(() -> 1).limit(KeyPool.SIZE).toArray()),
            entry(double[].class, keys.scores),
            entry(boolean[].class, new boolean[KeyPool.SIZE]),
            entry(int.class, position == 1 ? 0 : KeyPool.SIZE),
            entry(PutRule.class, PutRule.IF_GREATER),
            entry(KeyBatch.class, keys.batch),
            entry(byte[].class, VALUE),
            entry(Duration.class, TTL),
            entry(Value.class, new Value()),
            entry(ExactMap.Updater.class, (ExactMap.Updater) value -> value.set(VALUE)),
            entry(RateLimit.class, RateLimit.of(100, TTL)),
            entry(RateDecision.class, new RateDecision()));
    return MethodHandles.dropArguments(
        MethodHandles.constant(type, constants.get(type)), 0, int.class);
  }

  /** Makes the call with each key that is numbered below {@code held}. */
  void fill(Sketch sketch, int held) {
    for (long first = 0; first < held; first += KeyPool.SIZE) {
      long from = first;
      keys.load(i -> from + i);
      run(handle, sketch, 0, calls(), keys.longs);
    }
  }

  /**
   * Times one round, and returns nanoseconds per key. Half the queries hit.
   *
   * @param round which of the keys that are held, or of as many new ones, to use
   */
  double time(Sketch sketch, int held, long round) {
    load(held, round);
    long began = System.nanoTime();
    run(handle, sketch, 0, calls(), keys.longs);
    return (double) (System.nanoTime() - began) / KeyPool.SIZE;
  }

  /** As {@link #time}, but records each call by itself, with one reading of the clock. */
  void timeEach(Sketch sketch, int held, long round, Histogram nanos) {
    load(held, round);
    for (int i = 0; i < calls(); i++) {
      long began = System.nanoTime();
      run(handle, sketch, i, i + 1, keys.longs);
      nanos.recordValue(System.nanoTime() - began);
    }
  }

  /** Makes the {@code long} keys of a range of rounds, and returns what runs those rounds. */
  Runnable prepare(Sketch sketch, int held, long from, long to) {
    List<long[]> rounds = new ArrayList<>();
    for (long round = from; round < to; round++) {
      load(held, round);
      rounds.add(keys.longs.clone());
    }
    return () -> {
      for (long[] round : rounds) {
        System.arraycopy(round, 0, keys.longs, 0, round.length);
        run(handle, sketch, 0, calls(), keys.longs);
      }
    };
  }

  private int calls() {
    return keys.form.isBatch() ? 1 : KeyPool.SIZE;
  }

  private void load(int held, long round) {
    long first = round * KeyPool.SIZE % held;
    if (QUERIES.contains(name)) {
      keys.load(i -> random.nextLong(2L * held));
    } else {
      keys.load(i -> first + i + (OF_HELD_KEYS.contains(name) ? 0 : held));
    }
  }

  private static void run(MethodHandle handle, Sketch sketch, int from, int to, long[] results) {
    try {
      for (int i = from; i < to; i++) {
        results[i] = (long) handle.invokeExact(sketch, i);
      }
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }
}
