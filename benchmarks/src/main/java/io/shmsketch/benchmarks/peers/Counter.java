package io.shmsketch.benchmarks.peers;

import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;

/** A frequency sketch of any library, as the operations that are timed. */
public record Counter(LongConsumer add, LongUnaryOperator estimate) {}
