package io.shmsketch.crash;

import static io.shmsketch.crash.CommitWorker.COMMITTED;
import static io.shmsketch.crash.CommitWorker.DURABLE;
import static io.shmsketch.crash.CommitWorker.OWED;

import io.shmsketch.exact.CounterMap;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Kills the owner of a store that commits, at random instructions of its commits and resumes, and
 * after some kills ruins the live directory too. Each successor, a {@link CommitWorker}, checks
 * that it resumes no earlier than it is owed, and with exactly the state of that position.
 */
public final class CommitRun implements AutoCloseable {
  /** The most faults in one run, so that it does not reach the end of its input. */
  public static final int MAX_FAULTS = 20;

  private static final int PAGE_BYTES = 4096;

  private enum Fault {
    KILL,
    LOST_TMPFS,
    KILL_WHILE_RESUMING,
    /** Any page that was not forced may be lost, if the live directory is on a disk. */
    POWER_LOSS
  }

  private final Path memory = Directories.createInMemory();
  private final Path saved = Files.createTempDirectory("shmsketch");
  private final Path live = memory.resolve("live");
  private final SharedLongs ledger = new SharedLongs(memory.resolve("ledger"));
  private final SplittableRandom random;

  /** How long the last resume took, with its check. */
  private long resumeNanos = 1;

  public CommitRun(long seed) throws IOException {
    random = new SplittableRandom(seed);
  }

  /** Makes each kind of fault in turn, and returns the position that was committed in the end. */
  public long run(int faults) throws IOException {
    for (int i = 0; i < faults; i++) {
      Fault fault = Fault.values()[i % Fault.values().length];
      try (ChildJvm owner = start()) {
        if (fault == Fault.KILL_WHILE_RESUMING) {
          LockSupport.parkNanos(random.nextLong(resumeNanos));
          owner.requireAlive();
          continue;
        }
        workAndStop(owner);
      }
      ledger.set(OWED, ledger.get(fault == Fault.KILL ? COMMITTED : DURABLE));
      if (fault == Fault.LOST_TMPFS) {
        Directories.delete(live);
      } else if (fault == Fault.POWER_LOSS) {
        tearSketches();
      }
    }
    try (ChildJvm last = start()) {
      awaitResumed(last);
    }
    return ledger.get(COMMITTED);
  }

  private ChildJvm start() throws IOException {
    ChildJvm owner = ChildJvm.start(CommitWorker.class, live, saved, memory.resolve("ledger"));
    owner.expect("resuming");
    return owner;
  }

  private void awaitResumed(ChildJvm owner) throws IOException {
    long began = System.nanoTime();
    owner.expect("resumed");
    resumeNanos = System.nanoTime() - began;
  }

  /** A stopped owner still keeps a second one out, and blocks no reader. */
  private void workAndStop(ChildJvm owner) throws IOException {
    awaitResumed(owner);
    long resumedAt = ledger.get(COMMITTED);
    while (ledger.get(DURABLE) <= resumedAt) {
      owner.requireAlive();
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
    LockSupport.parkNanos(random.nextLong(TimeUnit.MILLISECONDS.toNanos(150)));
    owner.stop();
    try (SketchStore second = SketchStore.resume(live, saved)) {
      throw new AssertionError("a second owner was let in");
    } catch (FileSystemException refused) {
      if (!refused.getReason().contains("another process")) {
        throw refused;
      }
    }
    try (SketchStore reader = SketchStore.openReadOnly(live)) {
      long position = CommitWorker.stepsIn(reader.position());
      long steps = reader.open(CommitWorker.STEPS, CounterMap.class).get(0);
      if (position < ledger.get(COMMITTED) || steps < position) {
        throw new AssertionError("a reader saw " + steps + " steps at position " + position);
      }
    }
  }

  /** Wipes one page of about half of the sketch files, live or staged. */
  private void tearSketches() throws IOException {
    try (Stream<Path> files = Files.walk(live)) {
      for (Path file : files.filter(any -> any.toString().endsWith(".sketch")).sorted().toList()) {
        long pages = Files.size(file) / PAGE_BYTES;
        if (pages > 0 && random.nextBoolean()) {
          try (FileChannel out = FileChannel.open(file, StandardOpenOption.WRITE)) {
            out.write(ByteBuffer.allocate(PAGE_BYTES), random.nextLong(pages) * PAGE_BYTES);
          }
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    Directories.delete(memory);
    Directories.delete(saved);
  }
}
