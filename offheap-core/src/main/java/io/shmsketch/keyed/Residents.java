package io.shmsketch.keyed;

import io.shmsketch.Sketch;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.table.Item;
import io.shmsketch.internal.table.Lookup;
import io.shmsketch.internal.table.Table;
import io.shmsketch.internal.table.Walk;
import io.shmsketch.internal.type.Nest;
import io.shmsketch.internal.type.Tenancy;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.Lease;
import io.shmsketch.internal.window.SharedClock;
import io.shmsketch.internal.window.WindowClock;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one map, each with a {@link Region}. Nothing here keeps a handle, so going through a
 * million sketches takes no lasting heap. To create a key:
 *
 * <ol>
 *   <li>Take a vacant region by a CAS of its lease, for ever. A kill before step 4 leaks the
 *       region, or a window's only before the end of step 3.
 *   <li>Remove the ticket of the key that had it, if that is still in the table.
 *   <li>Empty the sketch. A window only needs its time moved on, since all in it has expired, and
 *       then its lease is given an end.
 *   <li>Put the ticket in the table. Of racing creators, the losers leave their regions vacant.
 * </ol>
 *
 * <p>A window's lease then ends when its last update has expired; see {@link Lease}. Any other
 * sketch stays until it is removed. An update that was under way then can still land in the region,
 * and such a sketch cannot tell a late write from a new one. So its region rests before it is
 * reused.
 */
final class Residents<T extends Sketch> {
  private static final long REST_MILLIS = Duration.ofMinutes(10).toMillis();

  final Table table;
  final Regions regions;
  final Nest<T> nest;

  private final SketchMapLayout<T> layout;
  private final KeyHasher hasher;
  private final Runnable beforeUpdate;
  private final EpochClock clock;

  /** How long an update of a window counts, or 0 for any other sketch. */
  private final long lifeMillis;

  /** The time that some window has reached, with the shift that all of them use. */
  private final SharedClock time;

  /** It is made once, so that a new key leaves less garbage. */
  private final Regions.Taker taker = this::take;

  private volatile @Nullable T blank;

  Residents(
      Table table,
      Regions regions,
      Nest<T> nest,
      SketchMapLayout<T> layout,
      KeyHasher hasher,
      Runnable beforeUpdate,
      EpochClock clock) {
    this.table = table;
    this.regions = regions;
    this.nest = nest;
    this.layout = layout;
    this.hasher = hasher;
    this.beforeUpdate = beforeUpdate;
    this.clock = clock;
    this.lifeMillis = layout.lifeMillis();
    this.time =
        lifeMillis == 0 || layout.inner().isOnEventTime()
            ? table.time
            : table.time.onSystemTime(Windows.sliceMillis(layout.inner()));
  }

  Residents<T> withClock(EpochClock other) {
    return new Residents<>(
        table, regions, nest.withClock(other), layout, hasher, beforeUpdate, other);
  }

  /** Returns the time by which a query takes keys as forgotten, or refuses a runaway clock. */
  long now() {
    return time.forQuery(clock);
  }

  /** Returns whether a lease has not ended. An update will renew it, and so needs no clock. */
  boolean lasts(long lease, boolean forUpdate) {
    long until = Region.until(lease);
    return until == Region.FOREVER || until > (forUpdate ? time.recorded() : now());
  }

  /** Notes that a window has reached a time, and returns until when it needs its region. */
  long record(long millis) {
    return time.record(millis) + lifeMillis;
  }

  /** Returns a key that is present, or null. */
  @Nullable Resident<T> find(KeyView key) {
    Lookup entry = table.read(key);
    // An idle key is told from its lease alone, so that asking for it makes no garbage.
    return entry.isPresent() && lasts(regions.leaseOf(Region.numberIn(entry.word(0))), false)
        ? residentOf(entry.word(0), key)
        : null;
  }

  /** Returns a key, which starts with an empty sketch if it was absent. */
  Resident<T> findOrAdd(KeyView key) {
    return findOrAdd(key, empty -> {});
  }

  /**
   * Applies an update to a key's sketch. If the key is absent, that comes before step 4, so an
   * update that throws leaves it absent. It is applied again if a racer adds the key first.
   */
  void update(KeyView key, Consumer<T> update) {
    endIfIdle(key);
    Set<Resident<T>> updated = new HashSet<>();
    Resident<T> own =
        findOrAdd(
            key,
            spare -> {
              update.accept(spare.sketch);
              updated.add(spare);
            });
    try {
      if (!updated.contains(own)) {
        update.accept(own.sketch);
      }
    } catch (SketchRetiredException e) {
      if (own.isHeld()) { // Otherwise the key was removed, which counts as having come afterwards.
        throw e;
      }
    }
  }

  /** Ends the term of a window whose lease is over, as a creator that took its region would. */
  private void endIfIdle(KeyView key) {
    Lookup entry = table.readForUpdate(key);
    if (entry.isPresent()) {
      long ticket = entry.word(0);
      Region region = regions.get(Region.numberIn(ticket));
      long lease = region.lease();
      if (Region.isSameTerm(lease, ticket) && !lasts(lease, false)) {
        region.changeLease(lease, Region.nextTerm(lease, Region.until(lease)));
      }
    }
  }

  private Resident<T> findOrAdd(KeyView key, Consumer<Resident<T>> prepare) {
    @Nullable Resident<T> spare = null;
    try {
      while (true) {
        beforeUpdate.run();
        Lookup entry = table.readForUpdate(key);
        Resident<T> found = entry.isPresent() ? residentOf(entry.word(0), key) : null;
        if (found != null && revive(found)) {
          // Damage can turn a term back, and then the key's old ticket may be the spare's too.
          spare = spare != null && spare.ticket == found.ticket ? null : spare;
          return found;
        }
        if (spare == null || !spare.isHeld()) {
          spare = create(key); // This takes long, so the table is read again.
          prepare.accept(spare);
        } else if (table.putWord(entry, Table.NEVER, spare.ticket)) {
          Resident<T> added = spare;
          spare = null;
          return added;
        }
      }
    } finally {
      if (spare != null) {
        leave(spare.ticket, false);
      }
    }
  }

  /** Returns the key that has a ticket, unless its term is over. */
  private @Nullable Resident<T> residentOf(long ticket, KeyView key) {
    Region region = regions.get(Region.numberIn(ticket));
    boolean current = Region.isSameTerm(region.lease(), ticket) && region.hash() == key.hash();
    return current ? resident(region, ticket, key.array(), key.length()) : null;
  }

  private Resident<T> resident(Region region, long ticket, byte[] key, int length) {
    return new Resident<>(
        this, region, ticket, lifeMillis == 0 ? null : Arrays.copyOf(key, length));
  }

  /** Makes an idle window's key present again, unless another key has taken its region. */
  private boolean revive(Resident<T> resident) {
    try {
      if (lifeMillis != 0) {
        WindowClock window = nest.windowOf(resident.sketch);
        resident.renew(window.millisOf(window.forQuery()));
      }
      return true;
    } catch (Lease.Lost taken) {
      return false;
    }
  }

  /** Does steps 1 to 3. */
  private Resident<T> create(KeyView key) {
    Region region = regions.offer(taker, now());
    region.setHash(key.hash());
    Resident<T> resident =
        resident(region, region.ticket(region.lease()), key.array(), key.length());
    revive(resident);
    return resident;
  }

  /** Takes a region and empties it, or returns false if it is not vacant. */
  private boolean take(Region region, long now) {
    long before = region.lease();
    if (Region.until(before) > now
        || (lifeMillis != 0 && before != 0 && !isIdle(region, now))
        || !region.changeLease(before, Region.nextTerm(before, Region.FOREVER))) {
      return false;
    }
    if (before != 0) {
      forgetTicketOf(region);
      if (lifeMillis == 0) {
        region.memory().clear(bodyOf(region), layout.inner().layout().bodyBytes());
      } else {
        // This goes by the time that ended the lease, since this handle's own clock may lag.
        nest.windowOf(bare(region)).record(time.record(now));
      }
    }
    return true;
  }

  /** A region that no key has used, such as a losing creator's, may still have a recent time. */
  private boolean isIdle(Region region, long now) {
    WindowClock window = nest.windowOf(bare(region));
    return window.millisOf(window.recorded()) + lifeMillis <= now;
  }

  private void forgetTicketOf(Region region) {
    Item old = itemOf(region);
    if (old != null) {
      try (KeyView key = hasher.view(old.key())) {
        removeTicket(key, old.word());
      }
    }
  }

  private void removeTicket(KeyView key, long ticket) {
    Lookup entry;
    do {
      beforeUpdate.run();
      entry = table.readForUpdate(key);
    } while (entry.isPresent() && entry.word(0) == ticket && !table.remove(entry));
  }

  /** Removes a key, and returns whether it was present. */
  boolean remove(KeyView key) {
    Lookup entry = table.readForUpdate(key);
    Resident<T> found = entry.isPresent() ? residentOf(entry.word(0), key) : null;
    if (found == null) {
      return false;
    }
    // An idle key goes too, though it counts as absent.
    boolean wasPresent = found.isPresent();
    boolean left = leave(found.ticket, true);
    removeTicket(key, found.ticket);
    return wasPresent && left;
  }

  /** Ends a term, and returns false if it was over already. */
  private boolean leave(long ticket, boolean wasUsed) {
    Region region = regions.get(Region.numberIn(ticket));
    for (long lease = region.lease(); Region.isSameTerm(lease, ticket); lease = region.lease()) {
      long until = !wasUsed ? 0 : lifeMillis == 0 ? now() + REST_MILLIS : Region.until(lease);
      if (region.changeLease(lease, Region.nextTerm(lease, until))) {
        return true;
      }
    }
    return false;
  }

  /** See {@link Tenancy#find}. */
  T follow(byte[] key, boolean create) {
    try (KeyView view = hasher.view(key, 0, key.length, BufferAccess.INSTANCE)) {
      Resident<T> found = create ? findOrAdd(view) : find(view);
      if (found != null) {
        return found.sketch;
      }
    }
    T empty = blank;
    if (empty == null) {
      empty = nest.blankIn(nest.newScratch());
      blank = empty;
    }
    return empty;
  }

  /** Returns a handle that knows when a term is over. */
  T attach(Region region, long ticket, @Nullable Tenancy tenancy) {
    Memory memory =
        tenancy != null ? region.memory() : region.memory().whileEqual(region.offset(), ticket);
    return nest.attach(memory, bodyOf(region), region.number() + 1, tenancy);
  }

  /** Returns a handle on whatever is in a region. */
  T bare(Region region) {
    return nest.attach(region.memory(), bodyOf(region), region.number() + 1, null);
  }

  long bodyOf(Region region) {
    return region.offset() + layout.bodyOffset();
  }

  /** Returns the table's entry whose ticket names a region, in any term. */
  private @Nullable Item itemOf(Region region) {
    return itemOf(region, new Walk(table, 0));
  }

  private static @Nullable Item itemOf(Region region, Walk walk) {
    @Nullable Item[] found = {null};
    walk.forEachLike(
        region.hash(),
        item -> {
          if (Region.numberIn(item.word()) == region.number()) {
            found[0] = Item.of(item.key(), item.deadline(), item.word());
          }
        });
    return found[0];
  }

  /** Receives a key that is present. */
  interface Visitor {
    void visit(byte[] key, Region region, long lease);
  }

  /**
   * Visits the keys that are present at a time, in the order of their regions, or only a sample.
   */
  void forEach(long at, long sample, Visitor visitor) {
    Walk walk = new Walk(table, 0);
    long count = regions.count();
    for (long number = 0; number < count; number += Math.max(1, count / sample)) {
      Region region = regions.get(number);
      long lease = region.lease();
      Item item = Region.until(lease) > at ? itemOf(region, walk) : null;
      if (item != null && Region.isSameTerm(lease, item.word())) {
        visitor.visit(item.key(), region, lease);
      }
    }
  }

  /** Visits keys with handles that the caller may keep. */
  void forEachSketch(long sample, BiConsumer<byte[], T> action) {
    forEach(
        now(),
        sample,
        (key, region, lease) -> {
          Resident<T> resident = resident(region, region.ticket(lease), key, key.length);
          try {
            action.accept(key, resident.sketch);
          } catch (SketchRetiredException e) {
            if (resident.isHeld()) { // Otherwise the key was removed meanwhile, and is passed over.
              throw e;
            }
          }
        });
  }

  /** Returns the share of the regions that a sample finds taken. */
  double fill() {
    long count = regions.count();
    long now = now();
    long step = Math.max(1, count / 1024);
    long taken = 0;
    for (long number = 0; number < count; number += step) {
      taken += Region.until(regions.get(number).lease()) > now ? step : 0;
    }
    return Math.min(1, (double) taken / regions.room());
  }

  void verify() {
    new Walk(table, -1)
        .verify(
            item -> {
              if (Region.numberIn(item.word()) >= regions.count()) {
                throw new SketchDamagedException(
                    "a key's sketch lies in space that counts as free");
              }
            });
    forEach(
        time.recorded(),
        Long.MAX_VALUE,
        (key, region, lease) -> {
          try {
            nest.verify(bare(region));
          } catch (SketchDamagedException e) {
            if (Region.isSameTerm(region.lease(), lease)) {
              throw e;
            }
          }
        });
  }
}
