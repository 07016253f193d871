package io.shmsketch.server.internal.command.exact;

import io.shmsketch.Sketch;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.StoredKey;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A hash, over either of the two tables that can be one. */
sealed interface Fields {
  static Fields of(Sketch table) {
    return table instanceof CounterMap counters
        ? new OfCounts(counters)
        : new OfBytes((ExactMap) table);
  }

  Sketch table();

  long size();

  byte @Nullable [] get(Bytes field);

  /** Sets a field, or only an absent one. Returns whether it was absent. */
  boolean put(Bytes field, Bytes value, boolean overwrite);

  boolean remove(Bytes field);

  long add(Bytes field, long amount);

  long scan(long cursor, int count, BiConsumer<StoredKey, byte[]> action);

  /** Returns the table, for a command that counters cannot follow. */
  ExactMap values(String command);

  /** The hash that clients create. */
  record OfBytes(ExactMap table) implements Fields {
    @Override
    public long size() {
      return table.size();
    }

    @Override
    public byte @Nullable [] get(Bytes field) {
      return table.get(field.key());
    }

    @Override
    public boolean put(Bytes field, Bytes bytes, boolean overwrite) {
      boolean[] absent = new boolean[1];
      table.update(
          field.key(),
          value -> {
            absent[0] = !value.isPresent();
            if (absent[0] || overwrite) {
              value.set(bytes.array(), bytes.offset(), bytes.length()).persist();
            }
          });
      return absent[0];
    }

    @Override
    public boolean remove(Bytes field) {
      return table.remove(field.key());
    }

    @Override
    public long add(Bytes field, long amount) {
      return Increments.add(table, field, amount, "ERR hash value is not an integer");
    }

    @Override
    public long scan(long cursor, int count, BiConsumer<StoredKey, byte[]> action) {
      return table.scan(cursor, count, action);
    }

    @Override
    public ExactMap values(String command) {
      return table;
    }
  }

  /** Counters that a JVM or the command has created. A value is a count in decimal. */
  record OfCounts(CounterMap table) implements Fields {
    static long parse(Bytes value) {
      return Numbers.integer(value, "ERR this hash holds counters, so its values are integers");
    }

    @Override
    public long size() {
      return table.size();
    }

    @Override
    public byte @Nullable [] get(Bytes field) {
      long count = table.get(field.key());
      return count != 0 || table.contains(field.key()) ? spell(count) : null;
    }

    @Override
    public boolean put(Bytes field, Bytes value, boolean overwrite) {
      long count = parse(value);
      boolean added = !table.contains(field.key()) && table.compareAndSet(field.key(), 0, count);
      if (!added && overwrite) {
        table.set(field.key(), count);
      }
      return added;
    }

    @Override
    public boolean remove(Bytes field) {
      boolean present = table.contains(field.key());
      return table.remove(field.key()) != 0 || present;
    }

    @Override
    public long add(Bytes field, long amount) {
      return table.addAndGet(field.key(), amount);
    }

    @Override
    public long scan(long cursor, int count, BiConsumer<StoredKey, byte[]> action) {
      return table.scan(cursor, count, (field, value) -> action.accept(field, spell(value)));
    }

    @Override
    public ExactMap values(String command) {
      throw Refusal.unsupported(command + " on a hash that holds counters");
    }

    private static byte[] spell(long count) {
      return Bytes.of(Long.toString(count)).array();
    }
  }
}
