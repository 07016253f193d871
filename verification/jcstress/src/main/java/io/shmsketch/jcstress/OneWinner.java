package io.shmsketch.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Outcome;

/** The outcomes of the cases in which two threads add one key, and each says whether it won. */
final class OneWinner {
  private OneWinner() {}

  /** The library must tell exactly one of them that the key was new. */
  @Outcome(
      id = {"true, false", "false, true"},
      expect = ACCEPTABLE,
      desc = "one winner")
  @Outcome(expect = FORBIDDEN)
  static final class Required {}

  /** A weakened control should at times tell both. */
  @Outcome(id = "true, true", expect = ACCEPTABLE_INTERESTING, desc = "two winners")
  @Outcome(expect = ACCEPTABLE)
  static final class Control {}
}
