package io.shmsketch.server.internal.command;

import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.dispatch.Session;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Limits;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;

/** The commands about a client's own connection. */
final class Connections {
  private static final Bytes DEFAULT_USER = Bytes.of("default");

  private Connections() {}

  static void hello(Call call) {
    Session session = call.session();
    long version = session.resp3 ? 3 : 2;
    if (call.size() > 1) {
      version =
          Numbers.integer(call.word(1), "ERR Protocol version is not an integer or out of range");
      if (version != 2 && version != 3) {
        throw new Refusal("NOPROTO unsupported protocol version");
      }
    }
    String name = session.name;
    for (int i = 2; i < call.size(); i++) {
      if (call.word(i).is("AUTH") && i + 2 < call.size()) {
        logIn(call, call.word(++i), call.word(++i));
      } else if (call.word(i).is("SETNAME") && i + 1 < call.size()) {
        name = clientName(call.word(++i));
      } else {
        throw new Refusal("ERR Syntax error in HELLO option '" + call.word(i).quoted() + "'");
      }
    }
    if (!session.authenticated) {
      throw new Refusal("NOAUTH HELLO must be called with the client already authenticated");
    }
    session.name = name;
    speak(call, version == 3);

    Reply reply = call.reply();
    reply.map(7);
    reply.bulk("server").bulk("redis");
    reply.bulk("version").bulk(Introspection.REDIS_VERSION);
    reply.bulk("proto").integer(version);
    reply.bulk("id").integer(session.id);
    reply.bulk("mode").bulk("standalone");
    reply.bulk("role").bulk("master");
    reply.bulk("modules").array(0);
  }

  static void auth(Call call) {
    if (call.size() > 3) {
      throw Refusal.syntax();
    }
    if (call.size() == 2 && !call.host().hasPassword()) {
      throw new Refusal(
          "ERR AUTH <password> called without any password configured for the default user. Are"
              + " you sure your configuration is correct?");
    }
    logIn(call, call.size() == 3 ? call.word(1) : DEFAULT_USER, call.word(call.size() - 1));
    call.reply().ok();
  }

  static void ping(Call call) {
    switch (call.size()) {
      case 1 -> call.reply().status("PONG");
      case 2 -> echo(call);
      default -> throw Refusal.arity(call.command().lowerCaseName());
    }
  }

  static void echo(Call call) {
    call.reply().bulk(call.word(1));
  }

  static void select(Call call) {
    if (Numbers.integer(call.word(1)) != 0) {
      throw new Refusal("ERR DB index is out of range");
    }
    call.reply().ok();
  }

  static void client(Call call) {
    Reply reply = call.reply();
    Session session = call.session();
    switch (call.word(1).keyword() + "/" + (call.size() - 2)) {
      case "ID/0" -> reply.integer(session.id);
      case "GETNAME/0" ->
          reply.bulk(session.name.isEmpty() ? null : Bytes.of(session.name).array());
      case "SETINFO/2" -> reply.ok();
      case "SETNAME/1" -> {
        session.name = clientName(call.word(2));
        reply.ok();
      }
      default -> throw Introspection.unknownSubcommand(call);
    }
  }

  static void reset(Call call) {
    Session session = call.session();
    session.discardTransaction();
    session.name = "";
    session.authenticated = !call.host().hasPassword();
    speak(call, false);
    call.reply().status("RESET");
  }

  static void quit(Call call) {
    call.session().quitting = true;
    call.reply().ok();
  }

  private static void speak(Call call, boolean resp3) {
    call.session().resp3 = resp3;
    call.reply().useResp3(resp3);
  }

  private static void logIn(Call call, Bytes user, Bytes password) {
    if (!user.equals(DEFAULT_USER)
        || (call.host().hasPassword() && !call.host().isPassword(password))) {
      throw new Refusal("WRONGPASS invalid username-password pair or user is disabled.");
    }
    call.session().authenticated = true;
  }

  private static String clientName(Bytes word) {
    if (word.length() > Limits.PATTERN_BYTES) {
      throw Refusal.tooLarge("a client's name", Limits.PATTERN_BYTES, "bytes");
    }
    String name = word.toString();
    if (name.chars().anyMatch(c -> c < '!' || c > '~')) {
      throw new Refusal("ERR Client names cannot contain spaces, newlines or special characters.");
    }
    return name;
  }
}
