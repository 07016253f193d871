package io.shmsketch.exact;

import io.shmsketch.Health;
import io.shmsketch.Key;
import io.shmsketch.KeyBatch;
import io.shmsketch.Sketch;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.Statistics;
import io.shmsketch.handle.AbstractSketch;
import io.shmsketch.internal.format.Growth;
import io.shmsketch.internal.key.Batches;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.legacy.OldTable;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.table.Item;
import io.shmsketch.internal.table.Lookup;
import io.shmsketch.internal.table.Table;
import io.shmsketch.internal.table.Walk;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Handle;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.window.SharedClock;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.util.function.Function;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * A structure that holds its keys. Each table gets a random hash seed unless its spec has one, so
 * outsiders cannot choose keys that collide.
 *
 * <p>Its capacity is a first guess: it reuses the space of keys that expire or are removed, and
 * grows ahead of need on a background thread. At its {@linkplain SketchSpec#withSizeLimit size
 * limit}, on a full disk or in a caller's buffer, an update that needs more space throws {@link
 * SketchFullException} and changes nothing. The keys that it holds go on working.
 */
public abstract class ExactTable extends AbstractSketch {
  /** The time to live of a key that never expires. */
  public static final long FOREVER = -1;

  /** The time to live of a key that is not there. */
  public static final long ABSENT = -2;

  /**
   * What a batch does with one key. It captures nothing, so that a batch makes no garbage.
   *
   * @param <A> the array that goes with the keys, or anything if the step needs none
   */
  interface Step<T, A> {
    /** Returns whether the key counts toward the batch's result. */
    boolean apply(T table, KeyView key, A array, int index);
  }

  /** What a merge does with one key. It returns false to be called again, as a put does. */
  interface Merger {
    boolean merge(Table table, Lookup own, Item other, long deadline);
  }

  private final Attachment attachment;
  private final OldTable.@Nullable Shape old;
  private final TableLayout<?> layout;

  /** For a file of release 2, this is a private copy that the first query makes. */
  private @Nullable Table table;

  ExactTable(Attachment attachment, TableLayout<?> layout, OldTable.@Nullable Shape old) {
    super(attachment);
    this.attachment = attachment;
    this.layout = layout;
    this.old = old;
    this.table =
        old == null ? newTable(new Table.Place(attachment.headerMemory(), memory, body)) : null;
  }

  /** Makes a view of another handle's table. */
  ExactTable(ExactTable viewed, EpochClock clock) {
    super(viewed.attachment.withClock(clock));
    this.attachment = viewed.attachment.withClock(clock);
    this.layout = viewed.layout;
    this.old = viewed.old;
    this.table = viewed.table == null ? null : viewed.table.withClock(attachment.clock());
  }

  /**
   * Counts the keys. This reads the whole table, since a running total could not stay exact when a
   * process is killed. A key that is added or removed during the call may or may not be counted.
   */
  public final long size() {
    return walk(walk -> walk.count(Long.MAX_VALUE));
  }

  /** Returns whether there is no key. It stops at the first that it finds. */
  public final boolean isEmpty() {
    return walk(walk -> walk.count(1)) == 0;
  }

  /**
   * Grows now if that would soon be needed. A table does so by itself, so this only suits a program
   * that wants to choose the moment. Returns false if the table cannot grow.
   */
  public final boolean prepareGrowth() throws IOException {
    return !isReadOnly() && tableForUpdate().room.prepare();
  }

  /**
   * Starts loading the parts of the table that hold some keys, so that single calls on them soon
   * after wait less for memory. It changes nothing.
   */
  public final void prefetch(KeyBatch keys) {
    try (KeyGroups groups = hasher.groups(keys)) {
      while (groups.next()) {
        table().prefetch(groups);
      }
    }
  }

  /** {@inheritDoc} The count is {@link #size}, and the fill is of the space that it has now. */
  @Override
  public final Statistics statistics() {
    return new Statistics(size(), table().fill(), 0, health());
  }

  /** {@inheritDoc} It warns when the table is nearly full and cannot grow. */
  @Override
  public final Health health() {
    return table().health();
  }

  /** Returns the milliseconds until a key expires, or {@link #FOREVER} or {@link #ABSENT}. */
  public final long millisToLive(long key) {
    return millisToLiveOf(hasher.view(key));
  }

  /** As {@link #millisToLive(long)}, for text. */
  public final long millisToLive(CharSequence key) {
    return millisToLiveOf(hasher.view(key));
  }

  /** As {@link #millisToLive(long)}, for an array. */
  public final long millisToLive(byte[] key) {
    return millisToLiveOf(hasher.view(key));
  }

  /** As {@link #millisToLive(long)}, for a reusable key. */
  public final long millisToLive(Key key) {
    return millisToLiveOf(hasher.view(key));
  }

  /** Returns the table of the newest file, for a query. */
  final Table table() {
    return this.<ExactTable>current().ownTable();
  }

  /** Returns the table of the newest file. Every attempt at an update starts here. */
  final Table tableForUpdate() {
    ExactTable now = forUpdate();
    if (now.old != null) {
      throw new UnsupportedOperationException(
          "a table of release 2 in a buffer can only be read; Sketch.fromBytes converts its toByteArray()");
    }
    return now.ownTable();
  }

  final boolean containsKey(KeyView key) {
    try (key) {
      return table().read(key).isPresent();
    }
  }

  private long millisToLiveOf(KeyView key) {
    try (key) {
      Lookup entry = table().read(key);
      if (!entry.isPresent()) {
        return ABSENT;
      }
      return entry.deadline() == Table.NEVER ? FOREVER : entry.deadline() - entry.timeIfRead();
    }
  }

  final boolean removeKey(KeyView key) {
    try (key) {
      return removeIfPresent(key);
    }
  }

  private boolean removeIfPresent(KeyView key) {
    while (true) {
      Table table = tableForUpdate();
      Lookup entry = table.readForUpdate(key);
      if (!entry.isPresent() || table.remove(entry)) {
        return entry.isPresent();
      }
    }
  }

  /** Returns the deadline of a key that is added now with a lifetime, which is 0 for none. */
  static long deadline(Table table, Lookup entry, long ttlMillis) {
    return ttlMillis == 0 ? Table.NEVER : table.timeOfUpdate(entry) + ttlMillis;
  }

  /** Applies a long read to the live entries of the newest file. */
  final <R> R walk(Function<Walk, R> read) {
    return scan((ExactTable now) -> read.apply(new Walk(now.ownTable(), now.ownTable().now())));
  }

  final void forEachItem(Walk.Visitor visitor) {
    var unused = walk(walk -> walk.forEach(visitor));
  }

  static boolean answer(boolean[] answers, int index, boolean answer) {
    answers[index] = answer;
    return answer;
  }

  final int removeEach(KeyGroups groups) {
    return runBatch(
        groups,
        true,
        (ExactTable self, KeyView key, Object none, int i) -> self.removeIfPresent(key),
        groups);
  }

  /** Applies a step to each key, and returns how many counted. */
  @SuppressWarnings("unchecked") // each class passes only steps of its own
  final <T extends ExactTable, A> int runBatch(
      KeyGroups groups, boolean updates, Step<T, A> step, A array) {
    int done = 0;
    int counted = 0;
    try (groups) {
      requireOpen();
      while (groups.next()) {
        (updates ? tableForUpdate() : table()).prefetch(groups);
        for (int i = 0; i < groups.size(); i++, done++) {
          int index = groups.start() + i;
          counted +=
              step.apply((T) this, groups.key(index, groups.hashes()[i]), array, index) ? 1 : 0;
        }
      }
    } catch (RuntimeException e) {
      throw updates ? Batches.stopped(e, done) : e;
    }
    return counted;
  }

  /**
   * Merges each live key of another table into this one, with its deadline in this table's time.
   *
   * @param trial is first run for every key, and throws if the merge would be refused
   */
  final void mergeByKey(Sketch other, Merger trial, Merger merger) {
    ExactTable source = beforeMerge(other, ExactTable.class);
    var unused =
        source.scan(
            (ExactTable newest) -> {
              Table from = newest.ownTable();
              Table to = tableForUpdate();
              SharedClock.Alignment plan =
                  layout.hasTime()
                      ? to.time.align(to.clock, from.time, from.clock)
                      : new SharedClock.Alignment(0, 0, 0);
              mergeEach(from, plan, false, trial);
              if (layout.hasTime()) {
                to.time.forMerge(to.clock, plan);
              }
              return mergeEach(from, plan, true, merger);
            });
  }

  private long mergeEach(Table from, SharedClock.Alignment plan, boolean update, Merger merger) {
    return new Walk(from, plan.sourceTime())
        .forEach(
            item -> {
              long deadline = item.deadline() + (layout.hasTime() ? plan.offsetMillis() : 0);
              try (KeyView key = admit(item)) {
                for (boolean done = deadline <= plan.time(); !done; ) {
                  Table to = update ? tableForUpdate() : table();
                  done =
                      merger.merge(
                          to, update ? to.readForUpdate(key) : to.read(key), item, deadline);
                }
              }
            });
  }

  private KeyView admit(Item item) {
    try {
      return hasher.view(item.bytes(), item.keyStart(), item.keyLength(), BufferAccess.INSTANCE);
    } catch (IllegalArgumentException e) {
      throw new SpecMismatchException("cannot merge a key of the other table: " + e.getMessage());
    }
  }

  /** Returns what an entry of release 2 becomes, given its number and the table's time. */
  Item convert(byte[] key, long number, long deadline, long now) {
    return Item.of(key, deadline);
  }

  /** Returns whether an entry can be one of this type's. */
  boolean isValid(Item item) {
    return item.valueLength() == layout.valueBytes();
  }

  private Table ownTable() {
    Table own = table;
    return own != null ? own : copyOfOld();
  }

  private synchronized Table copyOfOld() {
    if (table == null) {
      Memory copy = Memory.allocate(layout.shape().rootBytes());
      Table filled = newTable(Table.Place.ofCopy(copy, Header.BYTES));
      copyEntriesInto(filled);
      VarHandle.releaseFence(); // Other threads read the field plainly.
      table = filled;
    }
    return table;
  }

  private Table newTable(Table.Place place) {
    return new Table(
        place,
        layout.shape(),
        layout.sizeLimit(),
        hasher,
        spec.isOnEventTime(),
        attachment.clock());
  }

  /** Copies by the recorded time and not by a clock, so that a copy changes no answer. */
  private void copyEntriesInto(Table target) {
    if (old == null) {
      Table own = ownTable();
      target.fill(own.time, sink -> new Walk(own, own.time.recorded()).forEach(sink));
    } else {
      OldTable bytes = old.attach(memory, body, spec.seed(), hasher);
      long now = bytes.time().recorded();
      target.fill(
          bytes.time(),
          sink ->
              bytes.forEach(
                  (key, number, deadline) -> sink.visit(convert(key, number, deadline, now))));
    }
  }

  @Override
  protected final boolean isCopiedByEntries() {
    return true;
  }

  @Override
  protected final void copyEntriesTo(Sketch target) {
    copyEntriesInto(((ExactTable) target).ownTable());
  }

  @Override
  protected final void copyBodyTo(Memory target, long targetBody) {
    copyEntriesInto(newTable(Table.Place.ofCopy(target, targetBody)));
  }

  @Override
  protected final long lengthOfCopy() {
    return spec.layout().grows() ? Growth.length(memory) : spec.sizeInBytes();
  }

  @Override
  protected final boolean isResizable() {
    return true;
  }

  @Override
  protected final void freezeForCopy() {
    ownTable().interruptUpdates();
  }

  @Override
  protected final Handle viewOf(Handle newest) {
    return ((ExactTable) newest).withClock(attachment.clock());
  }

  @Override
  public abstract ExactTable withClock(EpochClock clock);

  @Override
  protected final void settle() {
    if (table != null) {
      table.room.grower.settle();
    }
  }

  @Override
  protected final void verifyBody() {
    if (old != null) {
      old.attach(memory, body, spec.seed(), hasher).forEach((key, number, deadline) -> {});
      return;
    }
    new Walk(ownTable(), -1)
        .verify(
            item -> {
              if (item.keyLength() > layout.maxKeyBytes() || !isValid(item)) {
                throw new SketchDamagedException("an impossible length of a key or a value");
              }
            });
  }
}
