package io.shmsketch.spark;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class SparkScratchFilesTest {
  @Test
  void aFullDiskIsAnExceptionBeforeAnythingIsMapped() throws IOException {
    Path alwaysFull = Path.of("/dev/full");
    assumeTrue(Files.isWritable(alwaysFull));
    try (FileChannel file = FileChannel.open(alwaysFull, READ, WRITE)) {
      assertThatThrownBy(() -> ScratchFiles.map(file, 4096))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("No space");
    }
  }
}
