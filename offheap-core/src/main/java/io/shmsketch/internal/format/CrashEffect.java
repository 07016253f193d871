package io.shmsketch.internal.format;

/** What a structure suffers when each of its words comes back from a different moment. */
public enum CrashEffect {
  /** Flushed updates survive. */
  NONE,
  /** It is usable but promises less, so it must be told. */
  WEAKENED,
  /** It may give wrong answers, so it must not be served. */
  TORN
}
