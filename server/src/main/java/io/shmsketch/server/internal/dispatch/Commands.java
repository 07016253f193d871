package io.shmsketch.server.internal.dispatch;

import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Request;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds a command by its name, in either case, without making a string of it. */
public final class Commands {
  private static final int SLOT_BITS = 10;
  private static final int SLOTS = 1 << SLOT_BITS;
  private static final long EACH_BYTE = 0x0101_0101_0101_0101L;
  private static final int QUOTED_CHARS = 128;

  private final List<Command> all;
  private final Map<String, String> unsupported;
  private final @Nullable Command[] slots = new Command[SLOTS];

  /** For each slot, the {@linkplain Bytes#head head} of its name, which is all of most names. */
  private final long[] heads = new long[SLOTS];

  /**
   * Indexes a table.
   *
   * @param unsupported for commands of Redis that are not in the table, what they are for
   */
  public Commands(List<Command> all, Map<String, String> unsupported) {
    this.all = List.copyOf(all);
    this.unsupported = Map.copyOf(unsupported);
    for (Command command : all) {
      Bytes name = Bytes.of(command.name());
      int slot = slotOf(name);
      slots[slot] = command;
      heads[slot] = name.head();
    }
  }

  public List<Command> all() {
    return all;
  }

  public @Nullable Command named(Bytes name) {
    return slots[slotOf(name)];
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
    long head = inCapitals(name.head());
    int slot = (int) ((head * 0x9E37_79B9_7F4A_7C15L) >>> -SLOT_BITS);
    for (Command command; (command = slots[slot]) != null; slot = (slot + 1) % SLOTS) {
      if (heads[slot] == head
          && name.length() == command.name().length()
          && (name.length() <= Long.BYTES || name.is(command.name()))) {
        break;
      }
    }
    return slot;
  }

  /** Each sum sets the top bit of those bytes that have reached a letter. */
  private static long inCapitals(long bytes) {
    long ascii = bytes & (0x7F * EACH_BYTE);
    long small = (ascii + (0x80 - 'a') * EACH_BYTE) & ~(ascii + (0x7F - 'z') * EACH_BYTE);
    return bytes ^ ((small & (EACH_BYTE << 7)) >>> 2);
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
