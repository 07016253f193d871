package io.shmsketch.server.internal.dispatch;

import io.shmsketch.server.internal.resp.Reply;
import org.jspecify.annotations.Nullable;

/** What the server remembers of a client from one command to the next. */
public final class Session {
  public final long id;
  public boolean resp3;
  public boolean authenticated;
  public String name = "";

  /** Whether the client has asked to be disconnected. */
  public boolean quitting;

  @Nullable Transaction transaction;

  /** Tells the client's connection that its wait is over. */
  private final Runnable wake;

  private boolean waiting;
  private boolean unanswered;
  private @Nullable Reply answer;

  public Session(long id, boolean authenticated, Runnable wake) {
    this.id = id;
    this.authenticated = authenticated;
    this.wake = wake;
  }

  /** Returns whether the client's last command is waiting, or is running apart from its turn. */
  public boolean isWaiting() {
    return waiting;
  }

  /** Returns whether the last request must be dispatched again, before the next is read. */
  public boolean isUnanswered() {
    return unanswered;
  }

  /** Returns about how much memory the session holds. */
  public long footprint() {
    return transaction == null ? 0 : transaction.footprint();
  }

  public void discardTransaction() {
    transaction = null;
  }

  void suspend() {
    waiting = true;
    unanswered = true;
  }

  /** Ends the wait, with the command's reply, or with none if the command is to run again. */
  void resume(@Nullable Reply answer) {
    this.answer = answer;
    waiting = false;
    wake.run();
  }

  @Nullable Reply takeAnswer() {
    Reply taken = answer;
    answer = null;
    unanswered = false;
    return taken;
  }
}
