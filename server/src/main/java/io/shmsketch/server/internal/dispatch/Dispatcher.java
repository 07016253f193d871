package io.shmsketch.server.internal.dispatch;

import io.shmsketch.exact.Value;
import io.shmsketch.server.internal.dispatch.Command.Kind;
import io.shmsketch.server.internal.keyspace.Keyspace;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import io.shmsketch.server.internal.resp.Request;
import io.shmsketch.server.internal.resp.RequestParser;
import java.io.IOException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Admits a client's requests, and queues or runs them. Only the event loop uses it. */
public final class Dispatcher {
  /**
   * How often a command runs before it gives up on a sketch that is replaced under it each time.
   */
  private static final int ATTEMPTS = 16;

  final Value scratch = new Value();

  private final Commands commands;
  private final Keyspace keys;
  private final Host host;
  private final Jobs jobs;
  private final ReadAhead readAhead;
  private final Series series;

  public Dispatcher(Commands commands, Keyspace keys, Host host, Loop loop, Executor worker) {
    this.commands = commands;
    this.keys = keys;
    this.host = host;
    this.jobs = new Jobs(loop, worker);
    this.readAhead = new ReadAhead(commands, keys);
    this.series = new Series(keys);
  }

  public Commands commands() {
    return commands;
  }

  /**
   * Writes the reply to a request, or else leaves the session {@link Session#isWaiting waiting}.
   */
  public void dispatch(Session session, Request request, Reply reply) {
    Reply answer = session.isUnanswered() ? session.takeAnswer() : null;
    if (answer != null) {
      reply.append(answer);
      return;
    }
    reply.begin();
    try {
      Command command = admit(session, request);
      Transaction transaction = session.transaction;
      if (transaction != null && command.kind() != Kind.CONTROL && command.kind() != Kind.PARTING) {
        queue(transaction, command, request);
        reply.status("QUEUED");
      } else {
        jobs.requireNotHeld(command, request);
        run(new Call(this, session, command, request, reply, false));
      }
    } catch (Refusal refusal) {
      if (session.transaction != null) {
        session.transaction.spoil();
      }
      reply.error(refusal.text());
    } catch (Jobs.MustWait mustWait) {
      jobs.await(session);
    }
  }

  /** See {@link Keyspace#beginTurn}. */
  public void beginTurn() {
    keys.beginTurn();
  }

  /**
   * Takes up the group of requests that a client's parser has just begun. If they are a {@link
   * Series}, it answers some or all, passes over them, and returns how many. Otherwise it only
   * prepares for them.
   */
  public int beginGroup(Session session, RequestParser parser, Reply reply) {
    if (!session.authenticated || parser.isBetweenGroups()) {
      return 0;
    }
    Series.Handler handler = seriesHandler(session, parser.request());
    int answered = handler == null ? 0 : series.run(parser, handler, reply);
    if (answered == 0) {
      readAhead.prefetch(parser);
    } else {
      keys.upkeep().betweenCommands();
    }
    return answered;
  }

  /** Does one turn of the keyspace's upkeep, and returns whether that was all there is. */
  public boolean tidy() {
    for (long began = System.nanoTime(); !Loop.isTurnOver(began); ) {
      try {
        if (keys.upkeep().step(jobs.heldKey())) {
          return true;
        }
      } catch (IOException | RuntimeException e) {
        Failures.warn(Failures.describe(e));
      }
    }
    return false;
  }

  public static void multi(Call call) {
    if (call.session().transaction != null) {
      throw new Refusal("ERR MULTI calls can not be nested");
    }
    call.session().transaction = new Transaction();
    call.reply().ok();
  }

  public static void discard(Call call) {
    transactionOf(call);
    call.session().discardTransaction();
    call.reply().ok();
  }

  /** Nothing else runs on the event loop meanwhile, which makes the commands one atomic step. */
  public static void exec(Call call) {
    Dispatcher dispatcher = call.dispatcher();
    Reply reply = call.reply();
    Transaction transaction = transactionOf(call);
    dispatcher.jobs.requireNotHeld(transaction);
    call.session().discardTransaction();
    if (transaction.isSpoiled()) {
      throw new Refusal("EXECABORT Transaction discarded because of previous errors.");
    }
    reply.array(transaction.queued().size());
    for (Transaction.Queued each : transaction.queued()) {
      if (reply.isFull()) {
        reply.error(Reply.tooLong().text());
      } else {
        dispatcher.run(
            new Call(dispatcher, call.session(), each.command(), each.request(), reply, true));
      }
    }
  }

  Keyspace keys() {
    return keys;
  }

  Host host() {
    return host;
  }

  Jobs jobs() {
    return jobs;
  }

  private Command admit(Session session, Request request) {
    Command command = commands.of(request);
    if (!session.authenticated
        && command.kind() != Kind.GREETING
        && command.kind() != Kind.PARTING) {
      throw new Refusal("NOAUTH Authentication required.");
    }
    return command;
  }

  /** Returns null unless a request may begin a series that runs at once. */
  private Series.@Nullable Handler seriesHandler(Session session, Request first) {
    Command command = commands.named(first.word(0));
    boolean runsAtOnce = session.transaction == null && jobs.isFloorFree();
    return runsAtOnce && command != null && command.takes(first.size())
        ? command.seriesHandler()
        : null;
  }

  private static void queue(Transaction transaction, Command command, Request request) {
    if (command.kind() == Kind.ALONE || command.kind() == Kind.GREETING) {
      throw new Refusal("ERR Command not allowed inside a transaction");
    }
    transaction.add(command, request);
  }

  private static Transaction transactionOf(Call call) {
    Transaction transaction = call.session().transaction;
    if (transaction == null) {
      throw new Refusal("ERR " + call.command().name() + " without MULTI");
    }
    return transaction;
  }

  private void run(Call call) {
    Reply reply = call.reply();
    int before = reply.length();
    for (int attempt = 1; ; attempt++) {
      try {
        call.command().handler().run(call);
        break;
      } catch (Jobs.MustWait mustWait) {
        reply.truncate(before);
        throw mustWait;
      } catch (IOException | RuntimeException | InternalError e) {
        reply.truncate(before);
        if (!Failures.isRepeatable(e) || attempt == ATTEMPTS) {
          reply.error(Failures.replyTo(e));
          break;
        }
      }
    }
    keys.upkeep().betweenCommands();
  }
}
