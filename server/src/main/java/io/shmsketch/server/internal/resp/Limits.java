package io.shmsketch.server.internal.resp;

/** How much one client may ask of the server. The manual states each of these. */
public final class Limits {
  private static final int MIB = 1 << 20;

  /** The words of a command, and the commands of a transaction. */
  public static final int WORDS = 100_000;

  /** The length of one word. */
  public static final int WORD_BYTES = MIB;

  /** The length of a command, and of all the commands of a transaction. */
  public static final int COMMAND_BYTES = 16 * MIB;

  /** The length of a command that is a line of text, or that comes before the password. */
  public static final int SHORT_COMMAND_BYTES = 16 * 1024;

  /** The words of a command that comes before the password. */
  public static final int WORDS_BEFORE_PASSWORD = 10;

  /** The length of a key. */
  public static final int KEY_BYTES = 16 * 1024;

  /** The length of a pattern, and of the name that a client gives itself. */
  public static final int PATTERN_BYTES = 256;

  /** The sketches that one command may count or merge. */
  public static final int SOURCES = 256;

  /** The length of a reply. */
  public static final int REPLY_BYTES = 64 * MIB;

  /** What a client may send while it reads none of its replies. */
  public static final int PIPELINE_BYTES = 64 * MIB;

  /** The requests and replies that are held for all clients together. */
  public static final long BUFFER_BYTES = 256L * MIB;

  /** The size of a sketch that a client reserves, or of a set or sorted set that it fills. */
  public static final long SKETCH_BYTES = 1024L * MIB;

  /** How long a client may take to give the password. */
  public static final int PASSWORD_SECONDS = 10;

  private Limits() {}
}
