/**
 * The memory orderings that the protocols depend on, tried on real hardware and every compiler.
 *
 * <p>Each case has two halves. {@code AsBuilt} races the library, and forbids the wrong outcome.
 * That outcome could also be absent because the threads never overlap, or because the processor
 * never reorders. So {@code Weakened} is a control: the same race on a few bare words, with one
 * safeguard left out. It marks the wrong outcome as interesting, and a run is evidence for a case
 * only if it lists that case's control among its interesting tests.
 */
package io.shmsketch.jcstress;
