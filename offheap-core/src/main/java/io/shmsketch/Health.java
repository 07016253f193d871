package io.shmsketch;

/**
 * Whether a sketch keeps the accuracy that was asked for.
 *
 * @param status the verdict
 * @param advice the cause and its remedy; empty when the status is {@code OK}
 */
public record Health(Status status, String advice) {
  /** Nothing is wrong. */
  public static final Health OK = new Health(Status.OK, "");

  /** Verdicts, from best to worst. */
  public enum Status {
    /** Within its spec. */
    OK,
    /** Usable, but at or past a limit. */
    WARNING,
    /** Its answers are materially worse than was asked for. */
    FAILING
  }
}
