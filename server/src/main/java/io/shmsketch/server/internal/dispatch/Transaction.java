package io.shmsketch.server.internal.dispatch;

import io.shmsketch.server.internal.resp.Limits;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Request;
import java.util.ArrayList;
import java.util.List;

/** The commands that a client has queued since {@code MULTI}. */
final class Transaction {
  record Queued(Command command, Request request) {}

  private List<Queued> queued = new ArrayList<>();
  private long footprint;
  private boolean spoiled;

  void add(Command command, Request request) {
    if (spoiled) {
      return;
    }
    footprint += request.footprint();
    if (queued.size() == Limits.WORDS) {
      throw Refusal.tooLarge("the transaction", Limits.WORDS, "commands");
    }
    if (footprint > Limits.COMMAND_BYTES) {
      throw Refusal.tooLarge("the transaction", Limits.COMMAND_BYTES, "bytes");
    }
    queued.add(new Queued(command, request.copy()));
  }

  /** Notes that a command was refused, so that none of them will run. */
  void spoil() {
    spoiled = true;
    queued = List.of();
    footprint = 0;
  }

  boolean isSpoiled() {
    return spoiled;
  }

  List<Queued> queued() {
    return queued;
  }

  long footprint() {
    return footprint;
  }
}
