package io.shmsketch.cli.input;

/** A record of the input cannot be used. The message gives the cause, without the place. */
public final class BadRecordException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  private final long lineNumber;

  BadRecordException(long lineNumber, String cause) {
    super(cause);
    this.lineNumber = lineNumber;
  }

  public long lineNumber() {
    return lineNumber;
  }
}
