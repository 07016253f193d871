package io.shmsketch.keyed;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RegionTest {
  @Test
  void aTermHasEveryBitThatATimeLeaves() {
    assertThat(Region.TERM_MASK).isEqualTo(~Region.FOREVER);
  }

  /** A lease of 0 says that a region needs no emptying. */
  @Test
  void termsWrapAroundWithoutLookingUnused() {
    assertThat(Region.nextTerm(Region.TERM_MASK, 0)).isEqualTo(Region.nextTerm(0, 0)).isNotZero();
  }
}
