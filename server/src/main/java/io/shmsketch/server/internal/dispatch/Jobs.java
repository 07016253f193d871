package io.shmsketch.server.internal.dispatch;

import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Reply;
import io.shmsketch.server.internal.resp.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Commands that outlast their client's turn. The client waits for its reply, while the event loop
 * serves others. Work on one large sketch goes to another thread, and work on many keys is done in
 * steps on the loop.
 *
 * <p>One such <em>job</em> at a time holds the <em>floor</em>, which keeps commands atomic against
 * each other. If it has keys, commands on any of them wait. If it lists all keys, transactions
 * wait. Whoever waits is run again from the start when the floor is free, in order of arrival.
 */
final class Jobs {
  /** Stops a command that has changed nothing yet, and that needs the floor to be free. */
  static final class MustWait extends RuntimeException {
    private static final long serialVersionUID = 1;

    MustWait() {
      super(null, null, false, false);
    }
  }

  private final Loop loop;
  private final Executor worker;
  private List<Session> waiting = new ArrayList<>();
  private boolean floorTaken;
  private Set<Bytes> heldKeys = Set.of();

  /** The held key whose file the job may be making or changing. It only reads the others. */
  private @Nullable Bytes heldKey;

  Jobs(Loop loop, Executor worker) {
    this.loop = loop;
    this.worker = worker;
  }

  @Nullable Bytes heldKey() {
    return heldKey;
  }

  /** A command with so many words that it will need the floor waits before it creates its key. */
  void requireNotHeld(Command command, Request request) {
    if (floorTaken
        && (Call.isLong(request)
            || (heldKey == null
                ? command.kind() == Command.Kind.WRITE_ALL
                : command.touches(request, heldKeys)))) {
      throw new MustWait();
    }
  }

  void requireNotHeld(Transaction transaction) {
    if (floorTaken && heldKey == null) {
      throw new MustWait();
    }
    transaction.queued().forEach(each -> requireNotHeld(each.command(), each.request()));
  }

  void await(Session session) {
    session.suspend();
    waiting.add(session);
  }

  /** Takes the floor for a command's keys, and works on the other thread. */
  void runHolding(Call call, Call.Work work) {
    takeFloor();
    heldKey = call.key().copy();
    heldKeys = call.command().keysOf(call.request());
    runOn(worker, call.session(), work, true);
  }

  /** Takes the floor for all keys, and works in steps. */
  void stepHoldingAll(Session session, Call.Steps steps) {
    takeFloor();
    step(session, steps, true);
  }

  void runOn(Executor executor, Session session, Call.Work work, boolean hasFloor) {
    Reply reply = suspend(session);
    executor.execute(
        () -> {
          Reply answer = reply;
          try {
            work.run(reply);
          } catch (IOException | RuntimeException | VirtualMachineError e) {
            answer = answerTo(e, reply);
          }
          Reply outcome = answer;
          loop.later(() -> finish(session, outcome, hasFloor));
        });
  }

  void step(Session session, Call.Steps steps, boolean hasFloor) {
    Reply reply = suspend(session);
    loop.later(() -> stepAgain(session, steps, reply, hasFloor));
  }

  /** Takes steps for one turn, and returns whether they are done. */
  static boolean takeTurn(Call.Steps steps, Reply reply) throws IOException {
    if (steps.step(reply)) {
      return true;
    }
    for (long began = System.nanoTime(); !Loop.isTurnOver(began); ) {
      if (steps.step(reply)) {
        return true;
      }
    }
    return false;
  }

  private void stepAgain(Session session, Call.Steps steps, Reply reply, boolean hasFloor) {
    Reply answer = reply;
    try {
      if (!takeTurn(steps, reply)) {
        loop.later(() -> stepAgain(session, steps, reply, hasFloor));
        return;
      }
    } catch (IOException | RuntimeException | VirtualMachineError e) {
      answer = answerTo(e, reply);
    }
    finish(session, answer, hasFloor);
  }

  /** Returns whether no command can have to wait. */
  boolean isFloorFree() {
    return !floorTaken;
  }

  private void takeFloor() {
    if (floorTaken) {
      throw new MustWait();
    }
    floorTaken = true;
  }

  /** Those who waited go first, so that a client with many long commands cannot starve them. */
  private void finish(Session session, @Nullable Reply answer, boolean hadFloor) {
    if (hadFloor) {
      List<Session> waited = waiting;
      waiting = new ArrayList<>();
      floorTaken = false;
      heldKey = null;
      heldKeys = Set.of();
      waited.forEach(each -> each.resume(null));
    }
    session.resume(answer);
  }

  private static Reply suspend(Session session) {
    session.suspend();
    Reply reply = new Reply();
    reply.useResp3(session.resp3);
    return reply;
  }

  private static @Nullable Reply answerTo(Throwable failure, Reply reply) {
    if (Failures.isRepeatable(failure)) {
      return null;
    }
    reply.clear();
    reply.error(Failures.replyTo(failure));
    return reply;
  }
}
