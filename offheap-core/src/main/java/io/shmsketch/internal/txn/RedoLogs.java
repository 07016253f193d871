package io.shmsketch.internal.txn;

import static io.shmsketch.internal.txn.EngineLayout.LOGS;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The commit protocol. A writer may be killed or stopped halfway through changing many words, so it
 * first lists the changes in a redo log, which any other process can apply for it. There are only
 * four logs, so any writer may also take one from an owner that seems stuck. {@link EngineLayout}
 * describes the words.
 *
 * <ol>
 *   <li>Take a log by raising its generation, and help any pending commit. If the log was busy, its
 *       owner may be dead, stopped or just slow: make an empty commit, which fails the owner's step
 *       3.
 *   <li>Write the entries: load the words, check ownership, and then CAS each, so that an owner
 *       that wakes late cannot spoil its successor's log. A kill leaves only a busy log.
 *   <li>CAS the commit word to pending. This is the moment of the update.
 *   <li>Apply the entries by CAS, from targets that were loaded before step 3, or by a helper
 *       before it checked that the commit is still pending. Tags make a late CAS fail. Then clear
 *       pending. After a kill, the next writer does this.
 * </ol>
 */
record RedoLogs(Memory memory, EngineLayout layout) {
  private static final long BUSY = 1;
  private static final long GENERATION = 2;
  private static final int PATIENCE_SPINS = 200;

  /** Step 1. Returns a ticket: the log's control word, shifted left over the log's number. */
  long take() {
    for (int attempt = 0; ; attempt++) {
      boolean insist = attempt >= LOGS; // all were busy
      int log = insist ? ThreadLocalRandom.current().nextInt(LOGS) : attempt;
      long control = memory.getVolatile(layout.log(log));
      boolean busy = (control & BUSY) != 0;
      long mine = (control + GENERATION) | BUSY;
      if ((insist || !busy) && memory.compareAndSet(layout.log(log), control, mine)) {
        if (busy) {
          commitNothing();
        }
        return ticket(mine, log);
      }
    }
  }

  /** Makes an empty commit, so that the CAS of step 3 fails for every transaction under way. */
  void commitNothing() {
    long commit;
    do {
      commit = finishPending();
    } while (!memory.compareAndSet(
        layout.commit(),
        commit,
        EngineLayout.commitWord(EngineLayout.sequenceOf(commit) + 1, 0, false)));
  }

  boolean owns(long ticket) {
    return ticket(memory.getVolatile(layout.log(logOf(ticket))), logOf(ticket)) == ticket;
  }

  void release(long ticket) {
    long offset = layout.log(logOf(ticket));
    long control = memory.getVolatile(offset);
    if (ticket(control, logOf(ticket)) == ticket) {
      memory.compareAndSet(offset, control, control & ~BUSY);
    }
  }

  /** Returns the commit word, after giving a pending commit's owner a moment to apply it. */
  long awaitBriefly() {
    long commit = memory.getVolatile(layout.commit());
    for (int spin = 0; EngineLayout.isPending(commit) && spin < PATIENCE_SPINS; spin++) {
      Thread.onSpinWait();
      commit = memory.getVolatile(layout.commit());
    }
    return commit;
  }

  /** Returns a commit word that is not pending, helping as needed. */
  long finishPending() {
    while (true) {
      long commit = awaitBriefly();
      if (!EngineLayout.isPending(commit)) {
        return commit;
      }
      try (LogImage image = LogImage.borrow()) {
        if (read(commit, image)) {
          apply(commit, image);
        }
      }
    }
  }

  /** Steps 2 to 4, for a transaction that began at {@code commit}. Returns false to restart. */
  boolean commit(long ticket, long commit, Transaction transaction) {
    try (LogImage image = LogImage.borrow()) {
      return commit(ticket, commit, transaction, image);
    }
  }

  private boolean commit(long ticket, long commit, Transaction transaction, LogImage image) {
    for (int i = 0; i < transaction.size(); i++) {
      long target = transaction.committed(transaction.address(i));
      if (transaction.value(i) != (int) target) {
        image.add(transaction.address(i), transaction.value(i), target);
      }
    }
    if (image.count() == 0) { // it only read, and so took effect when it began
      return transaction.isRecent();
    }
    long pending =
        EngineLayout.commitWord(EngineLayout.sequenceOf(commit) + 1, logOf(ticket), true);
    if (!write(ticket, image) || !memory.compareAndSet(layout.commit(), commit, pending)) {
      return false;
    }
    apply(pending, image);
    return true;
  }

  private boolean write(long ticket, LogImage image) {
    Memory memory = this.memory;
    long start = layout.log(logOf(ticket)) + EngineLayout.LOG_COUNT;
    long generation = ticket / LOGS / GENERATION;
    int[] contents = image.contents;
    long[] seen = image.logWords;
    for (int done = 0, length = 1 + 2 * image.count(); done < length; ) {
      for (int i = done; i < length; i++) {
        seen[i] = memory.getPlain(start + i * 8L);
      }
      VarHandle.acquireFence();
      if (!owns(ticket)) {
        return false;
      }
      while (done < length
          && tryUnordered(
              memory,
              start + done * 8L,
              seen[done],
              EngineLayout.tagged(generation, contents[done]))) {
        done++;
      }
    }
    return true;
  }

  private void apply(long pending, LogImage image) {
    Memory memory = this.memory; // in locals, since fields are read again after every atomic
    long data = layout.data(0);
    long sequence = EngineLayout.sequenceOf(pending);
    VarHandle.releaseFence(); // A tag that came before its commit would pass for a very old one.
    for (int i = 0, count = image.count(); i < count; i++) {
      long at = data + (long) image.address(i) * Long.BYTES;
      long word = EngineLayout.tagged(sequence, image.value(i));
      if (!tryUnordered(memory, at, image.targets[i], word)) {
        // If this fails too, somebody else has written the same value.
        memory.compareAndSet(at, image.targets[i], word);
      }
    }
    memory.compareAndSet(layout.commit(), pending, pending - 1);
  }

  /**
   * A CAS that may fail for no reason. The words of one step need no order among themselves, since
   * the CAS of the commit word that ends the step comes after them all.
   */
  private static boolean tryUnordered(Memory memory, long at, long expected, long word) {
    return memory.seat() == null
        ? memory.weakCompareAndSetPlain(at, expected, word)
        : memory.compareAndSet(at, expected, word);
  }

  /** Copies a pending log into a reader's own writes. Returns false if it changed meanwhile. */
  boolean overlay(long pending, Transaction transaction) {
    try (LogImage image = LogImage.borrow()) {
      if (!read(pending, image)) {
        return false;
      }
      for (int i = 0; i < image.count(); i++) {
        transaction.set(image.address(i), image.value(i));
      }
      return true;
    }
  }

  /** Copies a pending commit's log into an empty image. Returns false if it is pending no more. */
  private boolean read(long pending, LogImage image) {
    int log = EngineLayout.logOf(pending);
    int count = bounded(layout.log(log) + EngineLayout.LOG_COUNT, EngineLayout.MAX_WRITES + 1);
    for (int i = 0; i < count; i++) {
      int address = bounded(layout.entry(log, i), layout.words());
      int value = (int) memory.getVolatile(layout.entry(log, i) + Long.BYTES);
      image.add(address, value, memory.getVolatile(layout.data(address)));
    }
    return memory.getVolatile(layout.commit()) == pending;
  }

  /** A log that is being reused holds stale entries, but never impossible ones. */
  private int bounded(long offset, int bound) {
    int content = (int) memory.getVolatile(offset);
    if (content < 0 || content >= bound) {
      throw new SketchDamagedException("an impossible log entry");
    }
    return content;
  }

  private static long ticket(long control, int log) {
    return control * LOGS + log;
  }

  private static int logOf(long ticket) {
    return (int) ticket & (LOGS - 1);
  }
}
