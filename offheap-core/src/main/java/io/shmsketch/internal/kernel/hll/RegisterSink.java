package io.shmsketch.internal.kernel.hll;

/** Receives all the registers of a sketch, in order. */
public interface RegisterSink {
  /** Takes the next registers, which are the low {@code lanes} bytes of a word. */
  void add(long word, int lanes);
}
