package io.shmsketch.cli.command.inspect;

import io.shmsketch.KeyType;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Escapes;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.frequency.KeyCount;
import io.shmsketch.ordered.Cursor;
import io.shmsketch.ordered.ScoredMember;
import java.io.IOException;

/**
 * Prints keys that a sketch has stored, one on a line, each followed by a tab and its values. If a
 * key needs escapes, the user is told once how to read it back.
 */
final class KeyTable {
  private final KeyType keyType;
  private final Streams streams;
  private boolean explainedEscapes;

  KeyTable(KeyType keyType, Streams streams) {
    this.keyType = keyType;
    this.streams = streams;
  }

  void printMembers(Cursor cursor) throws IOException {
    while (cursor.next()) {
      ScoredMember member = cursor.current();
      printRow(
          keyType == KeyType.LONG
              ? Long.toString(member.memberAsLong())
              : escape(member.array(), member.length()),
          Numbers.print(member.score()));
    }
  }

  void print(KeyCount entry, String values) throws IOException {
    byte[] key = entry.key();
    printRow(
        keyType == KeyType.LONG ? Long.toString(entry.keyAsLong()) : escape(key, key.length),
        values);
  }

  private String escape(byte[] key, int length) {
    String text = Escapes.escape(key, 0, length);
    if (!explainedEscapes && text.contains("\\")) {
      explainedEscapes = true;
      streams.say("some keys are printed with backslash escapes; read them back with --escaped");
    }
    return text;
  }

  private void printRow(String key, String values) throws IOException {
    streams.out().text(key + "\t" + values).endLine().flushIfLarge();
  }
}
