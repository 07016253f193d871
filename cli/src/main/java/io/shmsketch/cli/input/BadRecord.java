package io.shmsketch.cli.input;

/**
 * A record that cannot be used.
 *
 * @param line the number of the line on which it starts
 * @param skippable whether it is known where the next record starts
 */
public record BadRecord(String input, long line, String cause, boolean skippable) {
  public String describe() {
    return input + ", line " + line + ": " + cause;
  }
}
