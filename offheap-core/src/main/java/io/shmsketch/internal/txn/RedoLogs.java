package io.shmsketch.internal.txn;

import static io.shmsketch.internal.txn.EngineLayout.COMMIT_OFFSET;
import static io.shmsketch.internal.txn.EngineLayout.LOGS;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.Memory;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The commit protocol: a redo log that anyone can apply, in a buffer that anyone can take.
 *
 * <ol>
 *   <li>Claim a log by raising its generation, and help any pending commit. If the log was busy,
 *       its owner may be dead, stopped or just slow: make an empty commit, which fails the owner's
 *       step 3.
 *   <li>Write the entries. Each word is loaded, ownership is checked, and then it is CASed, so an
 *       owner that wakes late cannot spoil its successor's log. A kill leaves only a busy log.
 *   <li>CAS the commit word to pending. This is the moment of the update.
 *   <li>Apply each entry: load its target, check that the commit is still pending, and CAS. Tags
 *       make a late CAS fail. Then clear pending. After a kill, the next writer does this.
 * </ol>
 */
record RedoLogs(Memory memory, int words) {
  private static final long BUSY = 1;
  private static final long GENERATION = 2;
  private static final int PATIENCE_SPINS = 200;

  /** Step 1. Returns a ticket: the log's control word, shifted left over the log's number. */
  long claim() {
    int first = 0;
    for (int attempt = 0; ; attempt++) {
      int log = (first + attempt) % LOGS;
      long control = memory.getVolatile(EngineLayout.log(log));
      boolean busy = (control & BUSY) != 0;
      if (busy && attempt < LOGS) {
        first = attempt == LOGS - 1 ? ThreadLocalRandom.current().nextInt(LOGS) : first;
        continue;
      }
      long mine = (control + GENERATION) | BUSY;
      if (memory.compareAndSet(EngineLayout.log(log), control, mine)) {
        if (busy) {
          fence();
        }
        return mine * LOGS + log;
      }
    }
  }

  private void fence() {
    long commit;
    do {
      commit = settle();
    } while (!memory.compareAndSet(
        COMMIT_OFFSET,
        commit,
        EngineLayout.commitWord(EngineLayout.sequenceOf(commit) + 1, 0, false)));
  }

  boolean owns(long ticket) {
    return memory.getVolatile(EngineLayout.log(logOf(ticket))) * LOGS + logOf(ticket) == ticket;
  }

  void release(long ticket) {
    long offset = EngineLayout.log(logOf(ticket));
    long control = memory.getVolatile(offset);
    if (control * LOGS + logOf(ticket) == ticket) {
      memory.compareAndSet(offset, control, control & ~BUSY);
    }
  }

  /** Returns the commit word, after giving a pending commit's owner a moment to apply it. */
  long awaitBriefly() {
    long commit = memory.getVolatile(COMMIT_OFFSET);
    for (int spin = 0; EngineLayout.isPending(commit) && spin < PATIENCE_SPINS; spin++) {
      Thread.onSpinWait();
      commit = memory.getVolatile(COMMIT_OFFSET);
    }
    return commit;
  }

  /** Returns a commit word that is not pending, helping as needed. */
  long settle() {
    while (true) {
      long commit = awaitBriefly();
      if (!EngineLayout.isPending(commit)) {
        return commit;
      }
      apply(commit);
    }
  }

  /** Steps 2 to 4, for a transaction that began at {@code commit}. Returns false to restart. */
  boolean commit(long ticket, long commit, Transaction transaction) {
    int log = logOf(ticket);
    int count = 0;
    for (int i = 0; i < transaction.size(); i++) {
      if (transaction.value(i) != transaction.committed(transaction.address(i))) {
        long entry = EngineLayout.entry(log, count++);
        if (!write(ticket, entry, transaction.address(i))
            || !write(ticket, entry + Long.BYTES, transaction.value(i))) {
          return false;
        }
      }
    }
    if (count == 0) { // it only read, and so took effect when it began
      return transaction.isRecent();
    }
    long pending = EngineLayout.commitWord(EngineLayout.sequenceOf(commit) + 1, log, true);
    if (!write(ticket, EngineLayout.log(log) + EngineLayout.LOG_COUNT, count)
        || !memory.compareAndSet(COMMIT_OFFSET, commit, pending)) {
      return false;
    }
    apply(pending);
    return true;
  }

  private boolean write(long ticket, long offset, int content) {
    while (true) {
      long seen = memory.getVolatile(offset);
      if (!owns(ticket)) {
        return false;
      }
      if (memory.compareAndSet(
          offset, seen, EngineLayout.tagged(ticket / LOGS / GENERATION, content))) {
        return true;
      }
    }
  }

  private void apply(long pending) {
    int log = EngineLayout.logOf(pending);
    int count = count(log);
    for (int i = 0; i < count; i++) {
      int address = address(log, i);
      long wanted = EngineLayout.tagged(EngineLayout.sequenceOf(pending), value(log, i));
      long seen = memory.getVolatile(EngineLayout.data(address));
      if (memory.getVolatile(COMMIT_OFFSET) != pending) {
        return;
      }
      if (seen != wanted) { // if this fails, another helper has written the same value
        memory.compareAndSet(EngineLayout.data(address), seen, wanted);
      }
    }
    memory.compareAndSet(COMMIT_OFFSET, pending, pending - 1);
  }

  /** Copies a pending log into a reader's own writes. Returns false if it changed meanwhile. */
  boolean overlay(long pending, Transaction transaction) {
    int log = EngineLayout.logOf(pending);
    int count = count(log);
    for (int i = 0; i < count; i++) {
      transaction.set(address(log, i), value(log, i));
    }
    return memory.getVolatile(COMMIT_OFFSET) == pending;
  }

  // A log that is being reused holds stale entries, but never impossible ones.

  private int count(int log) {
    return bounded(EngineLayout.log(log) + EngineLayout.LOG_COUNT, EngineLayout.MAX_WRITES + 1);
  }

  private int address(int log, int entry) {
    return bounded(EngineLayout.entry(log, entry), words);
  }

  private int value(int log, int entry) {
    return (int) memory.getVolatile(EngineLayout.entry(log, entry) + Long.BYTES);
  }

  private int bounded(long offset, int bound) {
    int content = (int) memory.getVolatile(offset);
    if (content < 0 || content >= bound) {
      throw new SketchDamagedException("an impossible log entry");
    }
    return content;
  }

  private static int logOf(long ticket) {
    return (int) ticket & (LOGS - 1);
  }
}
