package io.shmsketch.benchmarks;

import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.openjdk.jmh.annotations.CompilerControl;

/** A trial that passes fresh keys to an operation. */
final class Loop implements Case.Trial {
  private final long[] keys;
  private final Keys source;
  private final ToLongFunction<long[]> body;
  private Supplier<String> facts = () -> "";

  Loop(int size, Keys source, ToLongFunction<long[]> body) {
    this.keys = new long[size];
    this.source = source;
    this.body = body;
  }

  static Loop batch(Keys source, Consumer<long[]> operation) {
    return new Loop(
        Case.KEYS,
        source,
        keys -> {
          operation.accept(keys);
          return 0;
        });
  }

  static Loop updating(Keys source, LongConsumer operation) {
    return batch(
        source,
        keys -> {
          for (long key : keys) {
            operation.accept(key);
          }
        });
  }

  static Loop testing(Keys source, LongPredicate operation) {
    boolean[] answers = new boolean[Case.KEYS];
    return batch(
        source,
        keys -> {
          for (int i = 0; i < keys.length; i++) {
            answers[i] = operation.test(keys[i]);
          }
        });
  }

  static Loop summing(Keys source, LongUnaryOperator operation) {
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

  Loop with(Supplier<String> facts) {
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
