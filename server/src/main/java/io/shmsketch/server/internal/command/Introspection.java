package io.shmsketch.server.internal.command;

import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.dispatch.Command;
import io.shmsketch.server.internal.dispatch.Commands;
import io.shmsketch.server.internal.dispatch.Host;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Glob;
import io.shmsketch.server.internal.resp.Limits;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The commands about the server. */
final class Introspection {
  /** Clients choose commands by this. It is the first release whose hash fields could expire. */
  static final String REDIS_VERSION = "7.4.0";

  /** The settings that tools ask for, as they are true of this server. */
  private static final Map<String, String> SETTINGS =
      new TreeMap<>(
          Map.of(
              "appendonly", "no",
              "databases", "1",
              "maxmemory", "0",
              "maxmemory-policy", "noeviction",
              "proto-max-bulk-len", Integer.toString(Limits.WORD_BYTES),
              "save", "",
              "timeout", "0"));

  private Introspection() {}

  static void info(Call call) {
    Set<String> asked = words(call, 1).stream().map(Bytes::keyword).collect(Collectors.toSet());
    boolean all =
        asked.isEmpty()
            || Set.of("ALL", "DEFAULT", "EVERYTHING").stream().anyMatch(asked::contains);
    List<String> sections = new ArrayList<>();
    call.host()
        .info()
        .forEach(
            (section, facts) -> {
              if (all || asked.contains(section.toUpperCase(Locale.ROOT))) {
                StringBuilder text = new StringBuilder("# " + section + "\r\n");
                if (section.equals("Server")) {
                  text.append("redis_version:" + REDIS_VERSION + "\r\n");
                }
                new TreeMap<>(facts)
                    .forEach((name, value) -> text.append(name + ":" + value + "\r\n"));
                sections.add(text.toString());
              }
            });
    call.reply().verbatim(String.join("\r\n", sections));
  }

  static void config(Call call) {
    if (!call.word(1).is("GET") || call.size() < 3) {
      throw unknownSubcommand(call);
    }
    List<Glob> patterns = words(call, 2).stream().map(Glob::new).toList();
    List<String> names =
        SETTINGS.keySet().stream()
            .filter(name -> patterns.stream().anyMatch(pattern -> pattern.matches(Bytes.of(name))))
            .toList();
    call.reply().map(names.size());
    names.forEach(name -> call.reply().bulk(name).bulk(SETTINGS.getOrDefault(name, "")));
  }

  static void time(Call call) {
    Instant now = Instant.now();
    call.reply().array(2);
    call.reply().bulk(Long.toString(now.getEpochSecond()));
    call.reply().bulk(Integer.toString(now.get(ChronoField.MICRO_OF_SECOND)));
  }

  static void save(Call call) {
    Host host = call.host();
    call.runOn(
        host.saver(),
        reply -> {
          host.save();
          reply.ok();
        });
  }

  static void command(Call call) {
    Commands commands = call.dispatcher().commands();
    Reply reply = call.reply();
    String subcommand = call.size() == 1 ? "INFO" : call.word(1).keyword();
    if (subcommand.equals("INFO") && call.size() > 2) {
      reply.array(call.size() - 2);
      words(call, 2).forEach(name -> describe(commands.named(name), reply));
      return;
    }
    switch (call.size() > 2 ? "" : subcommand) {
      case "COUNT" -> reply.integer(commands.all().size());
      case "INFO" -> {
        reply.array(commands.all().size());
        commands.all().forEach(command -> describe(command, reply));
      }
      case "LIST" -> {
        reply.array(commands.all().size());
        commands.all().forEach(command -> reply.bulk(command.lowerCaseName()));
      }
      default -> throw unknownSubcommand(call);
    }
  }

  static Refusal unknownSubcommand(Call call) {
    return new Refusal(
        "ERR unknown subcommand '%s' of %s, or wrong number of arguments"
            .formatted(call.word(1).quoted(), call.command().name()));
  }

  private static void describe(@Nullable Command command, Reply reply) {
    if (command == null) {
      reply.nil();
      return;
    }
    reply.array(10);
    reply.bulk(command.lowerCaseName()).integer(command.arity());
    reply.set(1);
    reply.status(command.kind().flag);
    reply.integer(command.keys().first);
    reply.integer(command.keys().last);
    reply.integer(command.keys().step);
    for (int unused = 0; unused < 4; unused++) { // categories, tips, key specs and subcommands
      reply.array(0);
    }
  }

  private static List<Bytes> words(Call call, int first) {
    return IntStream.range(first, call.size()).mapToObj(call::word).toList();
  }
}
