package io.shmsketch.cli.kind;

import java.io.IOException;

/** Prints the answer to one question about a sketch. */
public interface Report<T> {
  void print(T sketch, Table table) throws IOException;
}
