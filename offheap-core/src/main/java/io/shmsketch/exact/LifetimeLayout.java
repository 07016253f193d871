package io.shmsketch.exact;

import static io.shmsketch.internal.type.CommonOptions.CAPACITY;
import static io.shmsketch.internal.type.CommonOptions.MAX_KEY_BYTES;

import io.shmsketch.SketchOption;
import io.shmsketch.SketchType;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.table.Table;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import java.util.List;
import java.util.function.BiFunction;

/** The layout of a table in which every key has the same lifetime, or lives for ever. */
interface LifetimeLayout<T extends ExactTable> extends TableLayout<T> {
  List<SketchOption> OPTIONS = List.of(CAPACITY, TableSize.TTL, MAX_KEY_BYTES);

  /** Returns the lifetime, or 0. */
  long ttlMillis();

  static long ttl(SketchType.Options options) {
    return options.has(TableSize.TTL)
        ? TableSize.millis("ttl", options.duration(TableSize.TTL))
        : 0;
  }

  static <T extends ExactTable> Layout<T> decode(
      long[] words, BiFunction<TableSize, Long, LifetimeLayout<T>> constructor) {
    long ttl = Checks.inRange("ttl-ms", words[1], 0, Table.MAX_LIFE_MILLIS);
    if (!TableSize.isOld(words, 1)) {
      return constructor.apply(TableSize.decode(words, 1), ttl);
    }
    int maxKeyBytes = TableSize.keyLimit(words[2]);
    TableSize size =
        ttl == 0 ? TableSize.of(words[0], maxKeyBytes) : TableSize.ofOld(words[0], maxKeyBytes);
    return constructor.apply(size, ttl).asOld(words[0], ttl);
  }

  @Override
  default Parameter[] ownParameters() {
    return new Parameter[] {Parameter.asked("ttl-ms", ttlMillis())};
  }

  @Override
  default boolean hasTime() {
    return ttlMillis() != 0;
  }

  /** A merge goes key by key, so only the lifetimes must agree. */
  @Override
  default boolean absorbs(Layout<?> source) {
    return source instanceof LifetimeLayout<?> other
        && other.type().equals(type())
        && other.ttlMillis() == ttlMillis();
  }

  @Override
  default boolean mergesByKey() {
    return true;
  }

  /** Returns a phrase that says for how many keys, and for how long, the answers are exact. */
  default String reach() {
    String keys = grows() ? "for any number of keys" : "for " + size().capacity() + " keys";
    return hasTime() ? keys + ", each of which lives " + ttlMillis() + " ms" : keys;
  }
}
