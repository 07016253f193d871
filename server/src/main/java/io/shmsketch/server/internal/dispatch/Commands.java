package io.shmsketch.server.internal.dispatch;

import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Request;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds a command by its name, in either case, without making a string of it. */
public final class Commands {
  private static final int SLOTS = 1024;
  private static final int LONGEST_NAME = 32;
  private static final int LOWER_CASE_BIT = 0x20;
  private static final int QUOTED_CHARS = 128;

  private final List<Command> all;
  private final Map<String, String> unsupported;
  private final @Nullable Command[] slots = new Command[SLOTS];

  /**
   * Indexes a table.
   *
   * @param unsupported for commands of Redis that are not in the table, what they are for
   */
  public Commands(List<Command> all, Map<String, String> unsupported) {
    this.all = List.copyOf(all);
    this.unsupported = Map.copyOf(unsupported);
    for (Command command : all) {
      slots[slotOf(Bytes.of(command.name()))] = command;
    }
  }

  public List<Command> all() {
    return all;
  }

  public @Nullable Command named(Bytes name) {
    return name.length() > LONGEST_NAME ? null : slots[slotOf(name)];
  }

  /** Returns the command of a request, or refuses it. */
  Command of(Request request) {
    Command command = named(request.word(0));
    if (command == null) {
      throw unknown(request);
    }
    command.requireWellFormed(request);
    return command;
  }

  /** Returns the slot that has a name, or else the free one where it would go. */
  private int slotOf(Bytes name) {
    int slot = 0;
    for (int i = 0; i < name.length(); i++) {
      slot = 31 * slot + (name.at(i) | LOWER_CASE_BIT);
    }
    for (; ; slot++) {
      Command command = slots[slot & (SLOTS - 1)];
      if (command == null || name.is(command.name())) {
        return slot & (SLOTS - 1);
      }
    }
  }

  /** Clients take these first words to mean that a server lacks a command. */
  private Refusal unknown(Request request) {
    StringBuilder text = new StringBuilder("ERR unknown command '" + request.word(0).quoted());
    String purpose = unsupported.get(request.word(0).keyword());
    if (purpose != null) {
      return new Refusal(text + "': shmsketch does not support " + purpose);
    }
    text.append("', with args beginning with: ");
    for (int i = 1, start = text.length();
        i < request.size() && text.length() - start < QUOTED_CHARS;
        i++) {
      text.append('\'').append(request.word(i).quoted()).append("' ");
    }
    return new Refusal(text.toString());
  }
}
