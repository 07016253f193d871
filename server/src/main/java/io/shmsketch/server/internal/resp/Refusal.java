package io.shmsketch.server.internal.resp;

/**
 * Ends a command with an error reply. The message starts with the error's code, such as {@code
 * ERR}. Clients match on these texts, so where Redis has one for the same case, it is Redis's.
 */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Refusal(String message) {
    super(message, null, false, false);
  }

  public static Refusal syntax() {
    return new Refusal("ERR syntax error");
  }

  public static Refusal wrongType() {
    return new Refusal("WRONGTYPE Operation against a key holding the wrong kind of value");
  }

  public static Refusal arity(String command) {
    return new Refusal("ERR wrong number of arguments for '" + command + "' command");
  }

  /** Refuses something that Redis does and this server does not. */
  public static Refusal unsupported(String what) {
    return new Refusal("ERR shmsketch does not support " + what);
  }

  public static Refusal tooLarge(String what, long limit, String unit) {
    return new Refusal("ERR " + what + " is over the limit of " + limit + " " + unit);
  }

  public String text() {
    return String.valueOf(getMessage());
  }
}
