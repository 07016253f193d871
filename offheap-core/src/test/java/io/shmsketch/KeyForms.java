package io.shmsketch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.RateDecision;
import io.shmsketch.exact.RateLimit;
import io.shmsketch.exact.Value;
import io.shmsketch.ordered.PutRule;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Calls any keyed method through each of its overloads, without allocating. */
final class KeyForms {
  private static final KeyAccess<byte[]> OWN_ACCESS = (bytes, index) -> bytes[(int) index];

  /** One overload, bound to a receiver and arguments. */
  record Call(String name, MethodHandle bound, MethodHandle silent) {
    Call(String name, MethodHandle bound) {
      this(name, bound, bound.asType(MethodType.methodType(void.class)));
    }

    Object result() {
      try {
        return bound.invoke();
      } catch (RuntimeException e) {
        throw e;
      } catch (Throwable e) {
        throw new AssertionError(e);
      }
    }

    void run() {
      try {
        silent.invokeExact();
      } catch (Throwable e) {
        throw new AssertionError(e);
      }
    }
  }

  private KeyForms() {}

  /** Returns the methods of a sketch that take a key, each as its overload for text. */
  static List<Method> keyedMethods(Sketch sketch) {
    return Arrays.stream(sketch.getClass().getMethods())
        .filter(method -> method.getParameterCount() > 0)
        .filter(method -> method.getParameterTypes()[0] == CharSequence.class)
        .filter(method -> !method.getReturnType().isArray()) // It has a form that makes no garbage.
        .sorted(Comparator.comparing(Method::getName).thenComparing(Method::getParameterCount))
        .toList();
  }

  /**
   * Returns a call for each form of {@code text}. Any further argument is 1, or an ordinary value
   * of its type.
   */
  static List<Call> calls(Sketch sketch, Method method, String text, boolean asTextToo) {
    byte[] key = text.getBytes(UTF_8);
    int length = key.length;
    ByteBuffer padded = ByteBuffer.allocateDirect(length + 4).put(1, key);
    byte[] paddedArray = ByteBuffer.allocate(length + 4).put(1, key).array();
    Map<List<Class<?>>, List<Object>> forms = new LinkedHashMap<>();
    if (length == Long.BYTES) {
      long value = ByteBuffer.wrap(key).order(ByteOrder.LITTLE_ENDIAN).getLong();
      forms.put(List.of(long.class), List.of(value));
    }
    if (asTextToo) {
      forms.put(List.of(CharSequence.class), List.of(text));
    }
    forms.put(List.of(byte[].class), List.of(key));
    forms.put(List.of(Key.class), List.of(new Key().wrap(padded, 1, length)));
    forms.put(List.of(byte[].class, int.class, int.class), List.of(paddedArray, 1, length));
    forms.put(List.of(ByteBuffer.class), List.of(padded.duplicate().position(1).limit(1 + length)));
    forms.put(List.of(ByteBuffer.class, int.class, int.class), List.of(padded, 1, length));
    forms.put(List.of(DirectBuffer.class), List.of(new UnsafeBuffer(key)));
    forms.put(
        List.of(DirectBuffer.class, int.class, int.class),
        List.of(new UnsafeBuffer(padded), 1, length));
    forms.put(
        List.of(Object.class, long.class, long.class, KeyAccess.class),
        List.of(paddedArray, 1L, (long) length, OWN_ACCESS));
    List<Call> calls = new ArrayList<>();
    // A method has four forms of key, and one released before Key has many more. In place of one
    // that it lacks it gets the array, so that the lists of all methods line up.
    forms.forEach(
        (types, values) ->
            calls.add(
                has(sketch, method, types)
                    ? bind(sketch, method, types, values)
                    : bind(sketch, method, List.of(byte[].class), List.of(key))));
    return calls;
  }

  private static boolean has(Sketch sketch, Method method, List<Class<?>> form) {
    List<Class<?>> types = parameters(method, form);
    return Arrays.stream(sketch.getClass().getMethods())
        .anyMatch(
            other ->
                other.getName().equals(method.getName())
                    && List.of(other.getParameterTypes()).equals(types));
  }

  private static List<Class<?>> parameters(Method method, List<Class<?>> form) {
    List<Class<?>> types = new ArrayList<>(form);
    types.addAll(List.of(method.getParameterTypes()).subList(1, method.getParameterCount()));
    return types;
  }

  /** Returns a call for each batch method that takes this array or {@link KeyBatch} of keys. */
  static List<Call> batchCalls(Sketch sketch, Object keys, int size) {
    List<Call> calls = new ArrayList<>();
    for (Method method : sketch.getClass().getMethods()) {
      Class<?>[] types = method.getParameterTypes();
      if (types.length == 0 || !types[0].isInstance(keys) || types[0] == Object.class) {
        continue;
      }
      Object[] values = new Object[types.length];
      values[0] = keys;
      for (int i = 1; i < types.length; i++) { // a range, or an array that goes with the keys
        values[i] =
            types[i].isArray()
                ? Array.newInstance(types[i].componentType(), size)
                : argument(types[i], i == 1 ? 0 : size);
      }
      try {
        MethodHandle bound = MethodHandles.publicLookup().unreflect(method).bindTo(sketch);
        calls.add(new Call(method.toString(), MethodHandles.insertArguments(bound, 0, values)));
      } catch (IllegalAccessException e) {
        throw new LinkageError("inaccessible method", e);
      }
    }
    return calls;
  }

  private static Object argument(Class<?> type, int number) {
    return Map.<Class<?>, Object>of(
            PutRule.class,
            PutRule.IF_GREATER,
            byte[].class,
            new byte[] {1, 2, 3},
            Duration.class,
            Duration.ofMinutes(1),
            Value.class,
            new Value(),
            ExactMap.Updater.class,
            (ExactMap.Updater) value -> value.putLong(0, value.length()),
            RateLimit.class,
            RateLimit.of(5, Duration.ofDays(1)).and(RateLimit.quota(9, Duration.ofDays(1))),
            RateDecision.class,
            new RateDecision())
        .getOrDefault(type, number);
  }

  private static Call bind(Sketch sketch, Method method, List<Class<?>> form, List<Object> key) {
    List<Class<?>> types = parameters(method, form);
    List<Object> values = new ArrayList<>(key);
    for (int i = 1; i < method.getParameterCount(); i++) {

      values.add(argument(method.getParameterTypes()[i], 1));
    }
    try {
      MethodHandle overload =
          MethodHandles.publicLookup()
              .bind(sketch, method.getName(), MethodType.methodType(method.getReturnType(), types));
      return new Call(
          method.getName() + types, MethodHandles.insertArguments(overload, 0, values.toArray()));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("missing overload", e);
    }
  }
}
