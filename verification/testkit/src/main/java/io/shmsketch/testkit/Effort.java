package io.shmsketch.testkit;

/** Lets a test make its check in every build, and repeat it only under the profile {@code slow}. */
public final class Effort {
  private static final boolean THOROUGH = Boolean.getBoolean("thorough");

  private Effort() {}

  /** Returns how many rounds, keys or probes to use in this build. */
  public static int of(int quick, int thorough) {
    return THOROUGH ? thorough : quick;
  }
}
