package io.shmsketch.internal.txn;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.internal.memory.Memory;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Runs sequential code on shared memory as lock-free, linearizable transactions. The code reads and
 * writes through a {@link Transaction}, and {@link RedoLogs} makes its writes take effect at once.
 *
 * <p>A classic lock-free structure must know when a removed node can be reused. A stopped process
 * would hold that up, and a killed one would leak nodes. Here taking and freeing a node are part of
 * the transaction, so neither can happen. The price is that writers do not scale, since one commit
 * wins at a time. Readers never write, and restart only if a word that they need has changed.
 */
public final class Engine {
  /**
   * Code that may be restarted at any read, and so has no other effects that matter. Its context
   * and two arguments come from the caller, so that a lambda need capture nothing and allocates
   * nothing.
   */
  public interface Operation<C> {
    long run(Transaction transaction, C context, long a, long b);
  }

  /** One update of a batch. */
  public interface Step {
    /** Applies the item, or throws {@link UpdateRefusedException} before writing anything. */
    long run(Transaction transaction, int item);
  }

  /**
   * Work that a commit has promised, and that is too large for one log. Every update finishes it
   * before doing its own, so it does not matter whether the process that promised it is alive.
   */
  public interface Backlog {
    boolean isPending(Transaction transaction);

    /** Does some of the pending work. */
    void advance(Transaction transaction);
  }

  /** How far a batch has got, from where it can go on after an exception. */
  public static final class Progress {
    private int next;
    private long sum;

    /** Returns how many items have been applied. */
    public int applied() {
      return next;
    }

    /** Returns the sum of their results. */
    public long sum() {
      return sum;
    }
  }

  /** The result of a transaction that used up its attempts. */
  public static final long GAVE_UP = Long.MIN_VALUE;

  private static final int MAX_BACKOFF_SHIFT = 10;

  private final Memory memory;
  private final EngineLayout layout;
  private final RedoLogs logs;
  private final Runnable beforeUpdate;
  private final @Nullable Backlog backlog;

  /**
   * Creates an engine.
   *
   * @param beforeUpdate throws if no update may be made now; see {@link #freeze}
   */
  public Engine(Memory memory, EngineLayout layout, Runnable beforeUpdate) {
    this(memory, layout, beforeUpdate, null);
  }

  private Engine(
      Memory memory, EngineLayout layout, Runnable beforeUpdate, @Nullable Backlog backlog) {
    this.beforeUpdate = beforeUpdate;
    this.backlog = backlog;
    this.memory = memory;
    this.layout = layout;
    this.logs = new RedoLogs(memory, layout);
  }

  /** Returns an engine on the same data, whose updates finish a backlog first. */
  public Engine with(Backlog backlog) {
    return new Engine(memory, layout, beforeUpdate, backlog);
  }

  /**
   * Makes the data final, once {@code beforeUpdate} has begun to throw in every process. An update
   * may have passed that check already. But it checks after it has read the commit word, and
   * commits by a CAS from what it read. So after one empty commit it has either committed, or must
   * check again. This leaves no mark, so anybody may repeat it at any time.
   */
  public void freeze() {
    logs.commitNothing();
  }

  /** Replaces data addresses by the words there, outside any transaction, to overlap the misses. */
  public void gather(long[] addresses, int count) {
    for (int i = 0; i < count; i++) {
      addresses[i] = layout.data((int) addresses[i]);
    }
    memory.gather(addresses, 0, count);
  }

  /** Runs an operation that writes nothing. Needs no write access. */
  public <C> long read(Operation<C> operation, C context, long a, long b) {
    return tryRead(Long.MAX_VALUE, operation, context, a, b);
  }

  /** As {@link #read}, for an operation so long that writers could starve it. */
  public <C> long tryRead(long attempts, Operation<C> operation, C context, long a, long b) {
    try (Transaction transaction = Transaction.borrow()) {
      for (long attempt = 0; attempt < attempts; attempt++) {
        long commit = logs.awaitBriefly();
        transaction.begin(memory, layout, EngineLayout.sequenceOf(commit));
        try {
          if (!EngineLayout.isPending(commit) || logs.overlay(commit, transaction)) {
            long result = operation.run(transaction, context, a, b);
            if (transaction.isRecent()) {
              return result;
            }
          }
        } catch (Conflict conflict) {
          // Start again from the newer commit.
        } catch (SketchDamagedException e) {
          if (transaction.isRecent()) {
            throw e;
          }
        }
      }
      return GAVE_UP;
    }
  }

  /** Runs an operation atomically. If it throws, nothing changes. */
  public <C> long update(Operation<C> operation, C context, long a, long b) {
    return tryUpdate(Long.MAX_VALUE, operation, context, a, b);
  }

  /** As {@link #update}, for an operation so long that other writers could starve it. */
  public <C> long tryUpdate(long attempts, Operation<C> operation, C context, long a, long b) {
    beforeUpdate.run(); // Taking a log already writes to the memory.
    long ticket = logs.take();
    try (Transaction transaction = Transaction.borrow()) {
      for (long attempt = 0; attempt < attempts; ) {
        long commit = logs.finishPending();
        beforeUpdate.run();
        transaction.begin(memory, layout, EngineLayout.sequenceOf(commit));
        try {
          if (backlog == null || !backlog.isPending(transaction)) {
            long result = operation.run(transaction, context, a, b);
            if (logs.commit(ticket, commit, transaction)) {
              return result;
            }
          } else {
            backlog.advance(transaction);
            if (logs.commit(ticket, commit, transaction)) {
              continue;
            }
          }
        } catch (Conflict conflict) {
          // Start again from the newer commit.
        } catch (SketchDamagedException | UpdateRefusedException e) {
          if (transaction.isRecent()) {
            throw e;
          }
        }
        backOff(attempt++);
        if (!logs.owns(ticket)) {
          ticket = logs.take();
        }
      }
      return GAVE_UP;
    } finally {
      logs.release(ticket);
    }
  }

  /** Returns once no backlog is pending. */
  public void finishBacklog() {
    update((transaction, engine, a, b) -> 0, this, 0, 0);
  }

  /**
   * Applies the items up to {@code to} in order, as many to a commit as its log holds, and fewer
   * while other writers win.
   *
   * @param maxWrites the most words that one item changes
   */
  public void batch(Progress progress, int to, int maxWrites, Step step) {
    long[] sum = new long[1];
    Operation<long[]> some =
        (transaction, partial, first, end) -> {
          partial[0] = 0;
          int item = (int) first;
          try {
            do {
              partial[0] += step.run(transaction, item);
            } while (++item < end && transaction.hasRoomFor(maxWrites));
          } catch (UpdateRefusedException e) {
            if (item == first) {
              throw e;
            }
            // Commit the items before it. It is first in the next transaction.
          }
          return item;
        };
    int limit = EngineLayout.MAX_WRITES;
    while (progress.next < to) {
      long end = Math.min(to, (long) progress.next + limit);
      long reached = tryUpdate(limit == 1 ? Long.MAX_VALUE : 1, some, sum, progress.next, end);
      if (reached == GAVE_UP) {
        limit = Math.max(1, limit / 4);
      } else {
        progress.sum += sum[0];
        progress.next = (int) reached;
        limit = Math.min(EngineLayout.MAX_WRITES, 2 * limit);
      }
    }
  }

  private static void backOff(long attempt) {
    int spins = ThreadLocalRandom.current().nextInt(32 << Math.min(attempt, MAX_BACKOFF_SHIFT));
    for (int spin = 0; spin < spins; spin++) {
      Thread.onSpinWait();
    }
  }
}
