package io.shmsketch.benchmarks.timing;

import io.shmsketch.benchmarks.setup.Keys;
import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.openjdk.jmh.annotations.CompilerControl;

/**
 * The usual {@link Trial}: it draws fresh keys before the clock starts, and passes them to an
 * operation.
 */
public final class Loop implements Trial {
  private final long[] keys;
  private final Keys source;
  private final ToLongFunction<long[]> body;
  private Supplier<String> facts = () -> "";

  private Loop(int size, Keys source, ToLongFunction<long[]> body) {
    this.keys = new long[size];
    this.source = source;
    this.body = body;
  }

  /** Passes all the keys to one call. */
  public static Loop batch(Keys source, Consumer<long[]> operation) {
    return batch(Case.KEYS, source, operation);
  }

  /** Passes so many keys to one call. */
  public static Loop batch(int size, Keys source, Consumer<long[]> operation) {
    return new Loop(
        size,
        source,
        keys -> {
          operation.accept(keys);
          return 0;
        });
  }

  /** Makes a call for each key. */
  public static Loop updating(Keys source, LongConsumer operation) {
    return batch(
        source,
        keys -> {
          for (long key : keys) {
            operation.accept(key);
          }
        });
  }

  /** Makes a call for each key, and stores the answers so that none is compiled away. */
  public static Loop testing(Keys source, LongPredicate operation) {
    boolean[] answers = new boolean[Case.KEYS];
    return batch(
        source,
        keys -> {
          for (int i = 0; i < keys.length; i++) {
            answers[i] = operation.test(keys[i]);
          }
        });
  }

  /** Makes a call for each key, and sums the answers. */
  public static Loop summing(Keys source, LongUnaryOperator operation) {
    return new Loop(
        Case.KEYS,
        source,
        keys -> {
          long sum = 0;
          for (long key : keys) {
            sum += operation.applyAsLong(key);
          }
          return sum;
        });
  }

  /** Sets the note that is printed beside the time. */
  public Loop withFacts(Supplier<String> facts) {
    this.facts = facts;
    return this;
  }

  @Override
  public void prepare() throws IOException {
    source.fill(keys);
  }

  /** Not inlined, so that JMH's frames use none of the inlining depth. */
  @Override
  @CompilerControl(CompilerControl.Mode.DONT_INLINE)
  public long run() {
    return body.applyAsLong(keys);
  }

  @Override
  public String facts() {
    return facts.get();
  }
}
