package io.shmsketch.server.internal.dispatch;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.exact.Value;
import io.shmsketch.server.internal.keyspace.Keyspace;
import io.shmsketch.server.internal.keyspace.Members;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Reply;
import io.shmsketch.server.internal.resp.Request;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.function.BiPredicate;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One run of one command: its words, its reply, and all else that its handler may use.
 *
 * @param inTransaction whether the command must finish before any other runs
 */
public record Call(
    Dispatcher dispatcher,
    Session session,
    Command command,
    Request request,
    Reply reply,
    boolean inTransaction) {

  /** The cost of finding, adding or listing one member, as {@link #runCosting} counts it. */
  public static final int MEMBER_COST = 512;

  /** Work that costs more than this may take longer than a turn. */
  private static final long TURN_COST = 1 << 20;

  /** The rest of a command. It may run on another thread, so of its call it uses only the words. */
  public interface Work {
    void run(Reply reply) throws IOException;
  }

  /** The rest of a command, in short steps on the event loop. */
  public interface Steps {
    /** Returns whether this was the last step, which alone writes to the reply. */
    boolean step(Reply reply) throws IOException;
  }

  public Keyspace keys() {
    return dispatcher.keys();
  }

  public Host host() {
    return dispatcher.host();
  }

  /** Returns a buffer for a table's value. Only the event loop may use it. */
  public Value scratch() {
    return dispatcher.scratch;
  }

  public int size() {
    return request.size();
  }

  public Bytes word(int index) {
    return request.word(index);
  }

  public Bytes key() {
    return request.word(1);
  }

  /** Returns a word as a member of a sketch. */
  public Bytes member(Sketch sketch, int index) {
    return Members.encode(sketch.spec(), word(index));
  }

  /** As {@link #member}, or null if there is no sketch, or the word is too long to be in it. */
  public @Nullable Bytes memberIfPossible(@Nullable Sketch sketch, int index) {
    if (sketch == null) {
      return null;
    }
    Bytes member = member(sketch, index);
    return member.length() <= sketch.spec().maxKeyBytes() ? member : null;
  }

  /** See {@link Keyspace#find}. */
  public <T> @Nullable T find(Class<T> type) throws IOException {
    return keys().find(key(), type);
  }

  /**
   * Returns the sketch that the command adds to, and creates it if need be. The members, which are
   * every {@code step}th word from {@code first} on, are checked before anything changes.
   */
  public <T extends Sketch> T findToAdd(Class<T> type, SketchSpec<?> spec, int first, int step)
      throws IOException {
    T sketch = find(type);
    if (sketch == null) {
      Members.requireFit(spec, request, first, step);
      sketch = keys().create(key(), type, spec);
    }
    Members.requireFit(sketch.spec(), request, first, step);
    keys().beforeAdding(key(), sketch);
    return sketch;
  }

  /**
   * Ends the command with work on its key, which is done on another thread if it is long. The
   * command may be run again from the start instead, so what it has done so far must bear that.
   *
   * @param cost about how many bytes of memory the work goes through
   */
  public void runCosting(long cost, Work work) throws IOException {
    if (cost <= TURN_COST || inTransaction) {
      work.run(reply);
    } else {
      dispatcher.jobs().runHolding(this, work);
    }
  }

  /** As {@link #runCosting}, for work on each word of the command. */
  public void runForEachWord(Work work) throws IOException {
    runCosting(costOfWords(request), work);
  }

  static boolean isLong(Request request) {
    return costOfWords(request) > TURN_COST;
  }

  private static long costOfWords(Request request) {
    return (long) request.size() * MEMBER_COST;
  }

  /** As {@link #runCosting}, for work that reads all of a sketch. */
  public void runReading(@Nullable Sketch sketch, Work work) throws IOException {
    runCosting(sketch == null ? 0 : sketch.sizeInBytes(), work);
  }

  /** Ends the command with an array that has an answer for each word from {@code first} on. */
  public void answerEach(int first, ObjIntConsumer<Reply> answer) throws IOException {
    runForEachWord(
        out -> {
          out.array(size() - first);
          for (int i = first; i < size(); i++) {
            answer.accept(out, i);
            out.requireRoom();
          }
        });
  }

  /** Removes the members that follow the key, and ends the command with how many there were. */
  public <T extends Sketch> void removeEach(@Nullable T sketch, BiPredicate<T, Bytes> remove)
      throws IOException {
    if (sketch == null) {
      reply.integer(0);
      return;
    }
    Members.longest(sketch.spec(), request, 2, 1);
    keys().beforeRemoving(key());
    runForEachWord(
        out -> {
          int removed = 0;
          for (int i = 2; i < size(); i++) {
            Bytes member = memberIfPossible(sketch, i);
            removed += member != null && remove.test(sketch, member) ? 1 : 0;
          }
          out.integer(removed);
        });
  }

  /** Ends a command that is not part of a transaction with work that touches no key. */
  public void runOn(Executor executor, Work work) {
    dispatcher.jobs().runOn(executor, session, work, false);
  }

  /** Ends a command with steps that only read, and that must see no half of a transaction. */
  public void readInSteps(Steps steps) throws IOException {
    if (!finishes(steps)) {
      dispatcher.jobs().stepHoldingAll(session, steps);
    }
  }

  /** Ends a command with steps that other clients cannot notice. */
  public void finishInSteps(Steps steps) throws IOException {
    if (!finishes(steps)) {
      dispatcher.jobs().step(session, steps, false);
    }
  }

  private boolean finishes(Steps steps) throws IOException {
    boolean done;
    do {
      done = Jobs.takeTurn(steps, reply);
    } while (!done && inTransaction);
    return done;
  }
}
