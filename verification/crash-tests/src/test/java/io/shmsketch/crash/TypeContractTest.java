package io.shmsketch.crash;

import io.shmsketch.SketchType;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TypeContractTest {
  @ParameterizedTest
  @MethodSource("io.shmsketch.SketchType#all")
  void everyTypeKeepsTheContract(SketchType<?> type, @TempDir Path directory) throws IOException {
    TypeContract.check(type, directory);
  }
}
