package io.shmsketch.cli.command.demo;

import io.shmsketch.membership.BloomFilter;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Path;

/**
 * One of the JVMs that the demo starts. It adds every key, and now and then prints how many it has
 * added and how many of those were new.
 */
final class DemoWorker {
  static final int KEYS = 5_000_000;
  static final double FPP = 0.001;

  private static final int REPORTS = 100;

  private DemoWorker() {}

  /** Takes the file and the key to start at. After the last key it goes on from the first. */
  public static void main(String[] args) throws IOException {
    try (BloomFilter seen =
        SketchFile.at(Path.of(args[0])).openOrCreate(BloomFilter.spec(KEYS, FPP).longKeys())) {
      long first = Long.parseLong(args[1]);
      System.out.println("0 0");
      if (System.in.read() < 0) { // the signal to start
        return;
      }
      long fresh = 0;
      for (int done = 1; done <= KEYS; done++) {
        fresh += seen.add((first + done) % KEYS) ? 1 : 0;
        if (done % (KEYS / REPORTS) == 0) {
          System.out.println(done + " " + fresh);
        }
      }
    }
  }
}
