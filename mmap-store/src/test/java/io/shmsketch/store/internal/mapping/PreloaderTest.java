package io.shmsketch.store.internal.mapping;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import org.junit.jupiter.api.Test;

class PreloaderTest {
  /** The preloader stops in silence at a class that has been renamed. */
  @Test
  void everyClassThatItNamesExists() {
    assertThat(Preloader.classNames())
        .isNotEmpty()
        .allSatisfy(name -> assertThatNoException().isThrownBy(() -> Class.forName(name)));
  }
}
