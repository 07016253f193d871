package io.shmsketch.benchmarks.timing;

import io.shmsketch.benchmarks.setup.Keys;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import org.openjdk.jmh.annotations.CompilerControl;

/**
 * The usual {@link Trial}: it draws fresh keys before the clock starts, and passes them to an
 * operation.
 */
public final class Loop implements Trial {
  private final long[] keys = new long[Case.KEYS];
  private final Keys source;
  private final ToLongFunction<long[]> body;
  private Object subject;
  private Callable<String> facts = () -> "";

  private Loop(Keys source, Object subject, ToLongFunction<long[]> body) {
    this.source = source;
    this.subject = subject;
    this.body = body;
  }

  /** Passes all the keys to one call. */
  public static Loop batch(Keys source, Consumer<long[]> operation) {
    return new Loop(
        source,
        operation,
        keys -> {
          operation.accept(keys);
          return 0;
        });
  }

  /** Makes a call for each key. */
  public static Loop updating(Keys source, LongConsumer operation) {
    return new Loop(
        source,
        operation,
        keys -> {
          for (long key : keys) {
            operation.accept(key);
          }
          return 0;
        });
  }

  /** Makes a call for each key, and stores the answers so that none is compiled away. */
  public static Loop testing(Keys source, LongPredicate operation) {
    boolean[] answers = new boolean[Case.KEYS];
    return new Loop(
        source,
        operation,
        keys -> {
          for (int i = 0; i < keys.length; i++) {
            answers[i] = operation.test(keys[i]);
          }
          return 0;
        });
  }

  /** Makes a call for each key, and sums the answers. */
  public static Loop summing(Keys source, LongUnaryOperator operation) {
    return new Loop(
        source,
        operation,
        keys -> {
          long sum = 0;
          for (long key : keys) {
            sum += operation.applyAsLong(key);
          }
          return sum;
        });
  }

  /** Sets the note that is printed beside the time. */
  public Loop withFacts(Callable<String> facts) {
    this.facts = facts;
    return this;
  }

  /** Sets the {@link #subject}, for an operation that holds more than the structure. */
  public Loop on(Object subject) {
    this.subject = subject;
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
  public String facts() throws Exception {
    return facts.call();
  }

  @Override
  public Object subject() {
    return subject;
  }
}
